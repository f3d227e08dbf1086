"""What a QUIC peer sends, in the world of no_crypto.h, where a recorded exchange is of no use."""

import hashlib

INITIAL, HANDSHAKE = 0, 2
# The driver's first two draws of random bytes, and the peer's own id.
DRIVER_ID, FIRST_DESTINATION, PEER_ID = b"\1" * 8, b"\2" * 16, b"peer-cid"
TAG = bytes(16)
# What the Retry key makes of any packet, since no_crypto.c feeds it nothing.
RETRY_TAG = bytes.fromhex("555e4b7493556eeaaf75d35bd7fba5d8")
RETRY_RANDOM = hashlib.sha256(b"HelloRetryRequest").digest()
HANDSHAKE_DONE = b"\x1e"
X25519_BASE = b"\x09" + bytes(31)
P256_BASE = bytes.fromhex(
    "046b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296"
    "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5"
)


def vector(width, content):
    return len(content).to_bytes(width, "big") + content


def varint(number):
    return (0x4000 | number).to_bytes(2, "big")


def sized(content):
    return varint(len(content)) + content


def entry(kind, content):
    return kind.to_bytes(2, "big") + vector(2, content)


def message(kind, body):
    return bytes([kind]) + vector(3, body)


FINISHED = message(20, bytes(32))


def crypto(data, offset=0):
    return b"\x06" + varint(offset) + sized(data)


def long_packet(kind, number, frames, to=DRIVER_ID):
    header = bytes([0xC3 | kind << 4, 0, 0, 0, 1]) + vector(1, to) + vector(1, PEER_ID)
    token = b"\0" if kind == INITIAL else b""
    return header + token + sized(number.to_bytes(4, "big") + frames + TAG)


def short_packet(number, frames):
    return b"\x43" + DRIVER_ID + number.to_bytes(4, "big") + frames + TAG


def close(code):
    return b"\x1c" + varint(code) + b"\x06" + sized(b"no")


def parameters(first_destination=None):
    numbers = {4: 9000, 5: 9000, 6: 9000, 7: 9000, 8: 9, 9: 9}
    values = {kind: varint(number) for kind, number in numbers.items()} | {15: PEER_ID}
    if first_destination:
        values[0] = first_destination
    return entry(57, b"".join(bytes([kind]) + sized(value) for kind, value in values.items()))


def server_hello(random, extensions):
    return message(2, b"\3\3" + random + b"\0\x13\1\0" + vector(2, entry(43, b"\3\4") + extensions))


def response(status_index, body):
    location = b"\x5c" + vector(1, b"https://example.test/a/?b#c")
    content = b"\1" + sized(b"\0\0" + bytes([0xC0 | status_index]) + location) + b"\0" + sized(body)
    return b"\x0b\0" + sized(content)


def unprotected(first, version, rest):
    ids = vector(1, DRIVER_ID) + vector(1, FIRST_DESTINATION)
    return bytes([first, 0, 0, 0, version]) + ids + rest


def assorted_frames():
    """SETTINGS, a session ticket, and one of each frame that draws a reply or raises a limit."""
    settings = b"\x0a\3" + sized(b"\0\4" + sized(b"\1\x3f\7\1"))
    ticket = bytes(8) + vector(1, b"n") + vector(2, b"ticket") + vector(2, entry(42, bytes(4)))
    new_id = b"\x18\1\1" + vector(1, PEER_ID) + bytes(16)
    paths = b"\x1a" + bytes(8) + b"\x1b" + bytes(8)
    limits = b"\x10\x3f\x11\0\x3f\x12\x3f\x13\x3f"
    ack = b"\3\4\0\1\1\0\1\0\0\0"
    return settings + crypto(message(4, ticket)) + new_id + paths + limits + ack + b"\5\2\1\x19\0"


def server_dialogues():
    hello = server_hello(bytes(32), entry(51, entry(29, X25519_BASE)))
    retry = server_hello(RETRY_RANDOM, entry(51, b"\0\x17") + entry(44, vector(2, b"cookie")))
    second = server_hello(bytes(32), entry(51, entry(23, P256_BASE)))
    extensions = message(8, vector(2, parameters(FIRST_DESTINATION)))
    flight = extensions + message(13, bytes(3)) + message(11, bytes(4)) + FINISHED
    rest = [long_packet(HANDSHAKE, 0, crypto(flight)), short_packet(0, HANDSHAKE_DONE)]
    handshake = [long_packet(INITIAL, 0, crypto(hello)), *rest]
    retried = [(0, crypto(retry)), (1, crypto(second, len(retry)))]
    return [
        [*handshake, short_packet(1, response(25, b"/a.txt"))],
        [*handshake, short_packet(1, response(24, b"") + b"\x1d" + varint(0x100) + b"\0")],
        [*handshake, short_packet(1, b"\4\0" + varint(0x10E) + b"\0")],
        [*(long_packet(INITIAL, *packet) for packet in retried), *rest],
        [*handshake, short_packet(3, assorted_frames()), short_packet(4, response(25, b"/"))],
        [unprotected(0xC0, 0, bytes(4)), unprotected(0xF0, 1, b"token" + RETRY_TAG), *handshake],
        [long_packet(INITIAL, 0, close(0x12F))],
        [long_packet(INITIAL, 0, close(2))],
    ]


def client_dialogues():
    shares = entry(51, vector(2, entry(29, X25519_BASE) + entry(23, P256_BASE)))
    start = b"\3\3" + bytes(33) + vector(2, b"\x13\1\x13\2") + b"\1\0"
    hello = message(1, start + vector(2, shares + parameters()))
    first = long_packet(INITIAL, 0, crypto(hello), to=FIRST_DESTINATION).ljust(1200, b"\0")
    finished = [long_packet(HANDSHAKE, 0, crypto(FINISHED)), short_packet(0, b"\2\0\0\0\0")]
    return [
        [first, *finished],
        [first, long_packet(INITIAL, 1, crypto(hello, len(hello))), *finished],
        [first, long_packet(INITIAL, 1, close(0x12F))],
    ]
