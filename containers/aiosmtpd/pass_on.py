"""Hands a message to the driver as it is. smtplib would mend its addresses and lines."""

import socket


def pass_on(port: int, sender: str, recipients: list[str], content: bytes) -> None:
    envelope = [f"MAIL FROM:<{sender.removeprefix('<>')}>", *(f"RCPT TO:<{r}>" for r in recipients)]
    commands = "\r\n".join(["HELO mail.example.test", *envelope, "DATA"])
    stuffed = (b"\r\n" + content).replace(b"\r\n.", b"\r\n..")
    with (
        socket.create_connection(("127.0.0.1", port)) as mailbox,
        mailbox.makefile("rb") as replies,
    ):
        replies.readline()
        mailbox.sendall(commands.encode(errors="surrogateescape") + stuffed + b".\r\nQUIT\r\n")
        mailbox.shutdown(socket.SHUT_WR)
        replies.read()
