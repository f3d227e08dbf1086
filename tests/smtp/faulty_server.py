"""A mail server with the flaws that it is told to have, most of them after public bug reports.

Usage: faulty_server.py PORT MAILBOX_PORT SIZE_LIMIT [FLAW...]

The command SAY, with hexadecimal digits, is answered by just those bytes.
"""

import smtplib
import socketserver
import sys
import threading

port, mailbox_port, size_limit = map(int, sys.argv[1:4])
flaws = sys.argv[4:]


def deliver(sender, recipients, lines):
    if "no-route" in flaws:
        return
    path = sender if "bare-return-path" in flaws else f"<{sender}>"
    with smtplib.SMTP("127.0.0.1", mailbox_port, "mail.example.test") as mailbox:
        mailbox.sendmail(sender, recipients, f"Return-Path: {path}\r\n".encode() + b"".join(lines))


class Session(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def say(self, *lines):
        self.wfile.write("".join(line + "\r\n" for line in lines).encode())

    def take_message(self):
        self.say("354 Go on")
        lines = []
        ends = (b".\r\n", b".\n") if "ends-at-lf" in flaws else (b".\r\n",)
        while (line := self.rfile.readline()) not in ends:
            if not line:
                return
            lines.append(line if "keeps-dots" in flaws else line.removeprefix(b"."))
        is_too_big = sum(map(len, lines)) > size_limit
        is_marker = b"marker" in lines[-1]
        if "late" in flaws and not is_marker:
            threading.Timer(0.2, deliver, (self.sender, self.recipients, lines)).start()
        elif not is_too_big or "delivers-refused" in flaws:
            deliver(self.sender, self.recipients, lines)
        times = 3 if is_too_big and "repeats-552" in flaws else 1
        self.say(*["552 5.3.4 Too big" if is_too_big else "250 2.0.0 Taken"] * times)

    def take_path(self, verb, line):
        path = line.partition("<")[2].rpartition(">")[0]
        if " " in path and "no-spaces" in flaws:
            return self.say("553 5.1.3 Not an address")
        if " " in path and "policy" in flaws:
            return self.say("553 5.7.1 Not from you")
        if verb == "MAIL":
            self.sender, self.recipients = path, []
        else:
            self.recipients.append(path)
        return self.say("250 2.1.0 OK")

    def handle(self):
        self.say("554 No service" if "refuses-all" in flaws else "220 mail.example.test")
        for line in map(bytes.decode, self.rfile):
            verb = line[:4].strip().upper()
            if verb == "QUIT":
                return self.say("221 2.0.0 Bye")
            if "refuses-all" in flaws:
                self.say("503 No service")
            elif verb == "EHLO":
                self.say("250-mail.example.test", "250-SIZE", "250 ENHANCEDSTATUSCODES")
            elif verb in ("MAIL", "RCPT"):
                self.take_path(verb, line)
            elif verb == "DATA":
                self.take_message()
            elif verb == "HELP":
                colon = ":" if "colon-in-help" in flaws else ""
                self.say(f"214-2.0.0{colon} This is", "214 2.0.0 a test")
            elif verb == "SAY":
                self.wfile.write(bytes.fromhex(line[4:]))
            else:
                self.say("250 2.0.0 OK")
        return None


socketserver.ThreadingTCPServer.request_queue_size = 128
socketserver.ThreadingTCPServer(("127.0.0.1", port), Session).serve_forever()
