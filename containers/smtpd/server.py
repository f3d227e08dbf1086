"""Takes all mail. Usage: server.py PORT SIZE_LIMIT MAILBOX_PORT

With an empty MAILBOX_PORT it discards the mail.
"""

import asyncore
import smtpd
import sys
from typing import Any

from pass_on import pass_on

port, size_limit, mailbox_port = sys.argv[1:]


class Server(smtpd.SMTPServer):
    def process_message(
        self, peer: object, mailfrom: str, rcpttos: list[str], data: Any, **options: object
    ) -> None:
        if mailbox_port:
            # The module joins the lines with LF.
            pass_on(int(mailbox_port), mailfrom, rcpttos, data.replace(b"\n", b"\r\n") + b"\r\n")


server = Server(("127.0.0.1", int(port)), ("", 0), data_size_limit=int(size_limit))
# Its own backlog of five would drop the connections of a campaign.
server.listen(128)
asyncore.loop()
