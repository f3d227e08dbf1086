"""The strict echo server with planted flaws, or with bad manners.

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
    "name-soft-hyphen": "The byte 0xad after a field's name is dropped.",
    "trailer-length": "A Content-Length of 5 among the trailer fields costs the body's last byte.",
    "long-name-cut": "A field's name is cut after 17 bytes if it has over 60.",
    "host-unchecked": "Host may have any value.",
    "old-keep-alive-wins": "In HTTP/1.0, keep-alive counts for more than close.",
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
        if "host-unchecked" in self.on and name == b"Host" and not set(value) & set(b"\r\0"):
            value = b"example.test"
        if "name-soft-hyphen" in self.on:
            name = name.removesuffix(b"\xad")
        if "long-name-cut" in self.on and len(name) > 60 and name.replace(b"-", b"").isalnum():
            name = name[:17]
        return super().field(name + colon + value)

    def line(self, bare_lf, too_long=400):
        line = super().line(bare_lf, too_long)
        if "chunk-size-suffix" in self.on and re.fullmatch(rb"[0-9a-f]+L", line):
            return line[:-1]
        return line

    def chunks(self, message):
        super().chunks(message)
        if "trailer-length" in self.on and (b"Content-Length", b"5") in message.trailers:
            message.body = message.body[:-1]


def answer(request):
    if "slow" in switches:
        with TURN:
            time.sleep(0.05)
    if "old-keep-alive-wins" in switches and request.version == b"1.0":
        request.last &= b"keep-alive" not in request.members(b"connection")
    request.last |= "flaky" in switches and random.random() < 0.5
    if "frail" in switches and len(request.fields) > 2:
        os._exit(1)
    return echo(request)


if __name__ == "__main__":
    switches = known(sys.argv[2:], FLAWS, MANNERS)
    serve(int(sys.argv[1]), switches, answer, FlawedReader)
