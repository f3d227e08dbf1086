"""Takes all mail. Usage: server.py PORT SIZE_LIMIT MAILBOX_PORT KEY_FOLDER

With an empty MAILBOX_PORT it discards the mail, and with an empty KEY_FOLDER it offers no TLS.
"""

import asyncio
import ssl
import sys

from aiosmtpd.handlers import Sink
from aiosmtpd.smtp import SMTP, Envelope, Session
from pass_on import pass_on


class Relay:
    def __init__(self, port: int) -> None:
        self.port = port

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        pass_on(self.port, envelope.mail_from, envelope.rcpt_tos, envelope.original_content)
        return "250 OK"


def tls_with(folder: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{folder}/cert.pem", f"{folder}/key.pem")
    return context


async def serve(port: str, size_limit: str, mailbox_port: str, key_folder: str) -> None:
    handler = Relay(int(mailbox_port)) if mailbox_port else Sink()
    tls = tls_with(key_folder) if key_folder else None
    # Without a host name it asks the resolver before each greeting.
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(
            handler, hostname="mail.example.test", data_size_limit=int(size_limit), tls_context=tls
        ),
        "127.0.0.1",
        int(port),
    )
    await server.serve_forever()


asyncio.run(serve(*sys.argv[1:]))
