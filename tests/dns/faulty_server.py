"""A DNS server that does what the first label of a query's name says."""

import contextlib
import socket
import struct
import sys
import threading

ADDRESS = ("127.0.0.1", int(sys.argv[1]))
TO_QUESTION = b"\xc0\x0c"


def record(owner=TO_QUESTION, kind=1, ttl=300, data=b"\xc0\0\2\1", length=None):
    return owner + struct.pack(">HHIH", kind, 1, ttl, length or len(data)) + data


def replies_to(query):
    end = 12
    while end < len(query) and query[end]:
        end += query[end] + 1
    question = query[12 : end + 5]

    def reply(*records, flags=0x8400, ident=query[:2], asked=question):
        return ident + struct.pack(">5H", flags, 1, len(records), 0, 0) + asked + b"".join(records)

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
    }.get(query[13 : 13 + query[12]] if len(query) > 12 else b"silent", [reply(record())])


def serve_streams():
    with socket.create_server(ADDRESS) as listener:
        while True:
            with listener.accept()[0] as peer, contextlib.suppress(ConnectionError):
                query = peer.recv(65537)[2:]
                for reply in replies_to(query):
                    framed = struct.pack(">H", len(reply)) + reply
                    peer.sendall(framed[:9] if b"hang-up" in query else framed)


threading.Thread(target=serve_streams, daemon=True).start()
with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
    datagrams.bind(ADDRESS)
    while True:
        query, peer = datagrams.recvfrom(65535)
        for reply in replies_to(query):
            datagrams.sendto(reply, peer)
