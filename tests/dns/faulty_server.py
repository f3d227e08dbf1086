"""A DNS server that does what the first label of a query's name says."""

import contextlib
import glob
import socket
import struct
import sys
import threading

ADDRESS = ("127.0.0.1", int(sys.argv[1]))
REFUSES_ALL = False
ZONES = len(glob.glob("sites/*"))
TO_QUESTION = b"\xc0\x0c"


def record(owner=TO_QUESTION, kind=1, ttl=300, data=b"\xc0\0\2\1", length=None):
    return owner + struct.pack(">HHIH", kind, 1, ttl, length or len(data)) + data


def opt(flags=0, options=b"", owner=b"\0"):
    return owner + struct.pack(">HHIH", 41, 1400, flags, len(options)) + options


def replies_to(query, history=b""):
    end = 12
    while end < len(query) and query[end]:
        end += query[end] + 1
    question = query[12 : end + 5]

    def reply(*records, flags=0x8400, ident=query[:2], asked=question, more=()):
        counts = struct.pack(">5H", flags, bool(asked), len(records), 0, len(more))
        return ident + counts + asked + b"".join([*records, *more])

    here = struct.pack(">H", 0xC000 + 12 + len(question))
    long_name = (b"\x3f" + b"a" * 63) * 4 + b"\0"
    return {
        b"echo": [reply(record(kind=65280, data=query))],
        b"loop": [reply(record(owner=here))],
        b"cut": [reply(record(), record(data=b"\xc0\0\2\2"))[:-2]],
        b"cut-with-tc": [reply(record(), flags=0x8600)[:-2]],
        b"stub": [reply()[:5]],
        b"long-data": [reply(record(data=b"12345"))],
        b"short-data": [reply(record(kind=15, data=b"\0\1"))],
        b"long-name": [reply(record(kind=5, data=long_name))],
        b"trailing": [reply(record()) + b"x"],
        b"wrong-id": [reply(record(), ident=b"zz")],
        b"wrong-question": [reply(asked=b"\1x\0\0\1\0\1")],
        b"wrong-flags": [reply(flags=0x0940)],
        b"oversize": [reply(record(kind=65280, data=b"x" * 600))],
        b"duplicate": [reply(record(), record())],
        b"ttls": [reply(record(ttl=2**31), record(data=b"\xc0\0\2\2"))],
        b"service": [reply(record(kind=64, data=b"\0\1\0\0\0\1\x90" + b"\0\2" * 200))],
        b"ports": [reply(record(kind=11, data=b"\xc0\0\2\1\6\0\0\0\x40"))],
        b"twice": [reply(flags=0x8403)] * 2,
        b"stray": [reply(flags=0x8405, ident=b"zz"), reply(record())],
        b"silent": [],
        b"history": [reply(record(kind=65280, data=history))],
        b"zones": [reply(record(ttl=ZONES))],
        b"edns": [reply(record(), more=[opt(0x8040, b"\0\x0a\0\x10" + bytes(range(16)))])],
        b"no-question": [reply(flags=0x8405, asked=b"", more=[opt()])],
        b"bare-denial": [reply(flags=0x8403, asked=b"")],
        b"bare-refusal": [reply(flags=0x8005, asked=b"")],
        b"no-edns": [reply(flags=0x8001)],
        b"two-opts": [reply(record(), more=[opt(), opt()])],
        b"cut-option": [reply(record(), more=[opt(options=b"\0\x0a\0")])],
        b"squeezed": [reply(record(kind=33, data=bytes(6) + TO_QUESTION))],
        b"capitals": [reply(record(kind=5, data=b"\2Ab\0"))],
        b"other-name": [reply(record(owner=b"\1x\0"))],
        b"empty": [reply()],
        b"odd-data": [reply(record(kind=65, data=b"\0"))],
    }.get(
        query[13 : 13 + query[12]] if len(query) > 12 else b"silent",
        [reply(flags=0x8005) if REFUSES_ALL else reply(record())],
    )


def serve_stream(peer):
    """`history` has the size of each read, and a reply to "late" waits for the next reply."""
    unread = history = held = b""
    with peer, contextlib.suppress(ConnectionError):
        while data := peer.recv(65537):
            unread, history = unread + data, history + bytes([len(data) % 256])
            while len(unread) >= (end := 2 + int.from_bytes(unread[:2], "big")):
                query, unread = unread[2:end], unread[end:]
                framed = b"".join(struct.pack(">H", len(r)) + r for r in replies_to(query, history))
                if b"hang-up" in query:
                    return peer.sendall(framed[:9])
                if b"late" not in query:
                    peer.sendall(framed + held)
                held = framed if b"late" in query else b""


def serve_streams():
    with socket.create_server(ADDRESS) as listener:
        while True:
            threading.Thread(target=serve_stream, args=listener.accept()[:1], daemon=True).start()


threading.Thread(target=serve_streams, daemon=True).start()
with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
    datagrams.bind(ADDRESS)
    while True:
        query, peer = datagrams.recvfrom(65535)
        for reply in replies_to(query):
            datagrams.sendto(reply, peer)
