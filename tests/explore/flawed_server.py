"""The strict echo server with flaws that no bundled case shows, or with bad manners.

Usage: flawed_server.py PORT [SWITCH...]
"""

import os
import random
import re
import sys
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "http_stream"))

from strict_reader import Reader
from strict_server import echo, known, serve

FLAWS = {
    "length-unit-separator": "The byte 0x1f after a length is dropped.",
    "chunk-size-suffix": "A chunk's size may end in L.",
    "name-nbsp": "The byte 0xa0 after a field's name is dropped.",
    "trailer-length": "A Content-Length of 5 among the trailer fields costs the body's last byte.",
    "long-name-cut": "A field's name is cut after 17 bytes if it has over 60.",
    "coding-in-parentheses": "(chunked) is chunked.",
    "delete-has-no-body": "The framing fields of a DELETE are ignored.",
    "length-eight-bits": "A length of exactly 256 is 0.",
    "extension-del": "A chunk's line ends at a DEL in a quoted extension.",
    "name-unchecked": "Whatever a name should not hold is dropped from it.",
    "host-unchecked": "Host may have any value.",
    "host-in-capitals": "A second Host is allowed if it is in capitals.",
}
MANNERS = {
    "slow": "It answers one request at a time, and each takes 50 ms.",
    "flaky": "It closes the connection after one request in two, by chance.",
    "frail": "A request with more than two fields ends the process.",
}
TURN = threading.Lock()


class FlawedReader(Reader):
    def field(self, line):
        name, colon, value = line.partition(b":")
        if "length-unit-separator" in self.on and name.lower() == b"content-length":
            value = value.removesuffix(b"\x1f")
        if "name-unchecked" in self.on:
            name = re.sub(rb"[^!-~]|[\"(),/;<=>?@[\\\]{}]", b"", name)
        if "host-unchecked" in self.on and name == b"Host" and not set(value) & set(b"\r\0"):
            value = b"example.test"
        if "name-nbsp" in self.on:
            name = name.removesuffix(b"\xa0")
        if "long-name-cut" in self.on and len(name) > 60 and name.replace(b"-", b"").isalnum():
            name = name[:17]
        if "coding-in-parentheses" in self.on and name.lower() == b"transfer-encoding":
            value = value.replace(b"(chunked)", b"chunked")
        return super().field(name + colon + value)

    def fields(self, in_head=True):
        fields = super().fields(in_head)
        if "host-in-capitals" in self.on and any(name == b"Host" for name, _ in fields):
            return [field for field in fields if field[0] != b"HOST"]
        return fields

    def line(self, bare_lf, too_long=400):
        line = super().line(bare_lf, too_long)
        if "chunk-size-suffix" in self.on and re.fullmatch(rb"[0-9a-f]+L", line):
            return line[:-1]
        if "extension-del" in self.on and re.match(rb'[0-9a-f]+;a="[^"]*\x7f', line):
            return line.partition(b";")[0]
        return line

    def framing(self, message):
        if "delete-has-no-body" in self.on and message.method == b"DELETE":
            return None
        length = super().framing(message)
        return 0 if "length-eight-bits" in self.on and length == 256 else length

    def chunks(self, message):
        super().chunks(message)
        if "trailer-length" in self.on and (b"Content-Length", b"5") in message.trailers:
            message.body = message.body[:-1]


def answer(request):
    if "slow" in switches:
        with TURN:
            time.sleep(0.05)
    request.last |= "flaky" in switches and random.random() < 0.5
    if "frail" in switches and len(request.fields) > 2:
        os._exit(1)
    return echo(request)


if __name__ == "__main__":
    switches = known(sys.argv[2:], FLAWS, MANNERS)
    serve(int(sys.argv[1]), switches, answer, FlawedReader)
