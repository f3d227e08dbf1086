"""A key-value server for the driver that `drivers new` writes.

Usage: store_server.py PORT [FLAW...]
"""

import re
import socketserver
import sys

FLAWS = {
    "tab-parts-words": "A tab parts words, as a space does.",
    "add-wraps": "ADD takes a number of any size.",
    "long-key": "GET takes no key of over 100 bytes, though SET does.",
    "percent-in-value": "A value with a percent sign is refused.",
    "lower-case-del": "DEL may be written in lower case.",
}
WORD = rb"[!-~]+"


def reply(line):
    if "tab-parts-words" in flaws:
        line = line.replace(b"\t", b" ")
    if "lower-case-del" in flaws and line.startswith(b"del "):
        line = b"DEL" + line[3:]
    if line == b"PING":
        return b"PONG"
    if match := re.fullmatch(rb"SET %s (%s)" % (WORD, WORD), line):
        return b"ERR" if "percent-in-value" in flaws and b"%" in match[1] else b"OK"
    if match := re.fullmatch(rb"(GET|DEL) (%s)" % WORD, line):
        too_long = "long-key" in flaws and match[1] == b"GET" and len(match[2]) > 100
        return b"ERR" if too_long else b"NONE"
    if match := re.fullmatch(rb"ADD %s ([0-9]{1,100})" % WORD, line):
        return b"OK" if int(match[1]) < 1 << 32 or "add-wraps" in flaws else b"ERR"
    return b"ERR"


class Connection(socketserver.StreamRequestHandler):
    def handle(self):
        if line := self.rfile.readline():
            self.wfile.write(reply(line.removesuffix(b"\n").removesuffix(b"\r")) + b"\r\n")


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 256


if __name__ == "__main__":
    flaws = set(sys.argv[2:])
    assert flaws <= FLAWS.keys()
    Server(("127.0.0.1", int(sys.argv[1])), Connection).serve_forever()
