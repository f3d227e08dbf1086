"""What an HTTP/2 server or proxy might send, as events for the harness of replies."""

CLIENT, CONTROL, UPSTREAM = range(3)


def frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload


def block(**fields):
    """Status 200, and literals."""
    pairs = ((name.replace("_", "-").encode(), value) for name, value in fields.items())
    return b"\x88" + b"".join(bytes([0, len(n), *n, len(v), *v]) for n, v in pairs)


def dialogues():
    """Each is a list of events, with the target's settings."""
    greeting = frame(4, 0, 0, bytes.fromhex("000300000004 000100000064")) + frame(4, 1, 0)
    echo = block(echo_method=b"474554", echo_target=b"2f", echo_length=b"0", echo_fields=b"41=62")
    pong = frame(6, 1, 0, b"cornerca")
    content = frame(1, 0, 1, block(content_length=b"2")) + frame(9, 4, 1)
    content += frame(0, 8, 1, b"\1hi\0") + frame(1, 5, 1, b"\0\1a\1b")
    push = frame(5, 4, 1, b"\0\0\0\2\x82") + frame(6, 0, 0, bytes(8)) + frame(8, 0, 0, b"\0\0\0\1")
    control = [("received", CONTROL, frame(1, 5, 1, b"\x88"))] * 8
    answers = [
        [frame(1, 5, 1, echo), pong, pong],
        [push + content + frame(4, 1, 0), pong, pong],
        [frame(3, 0, 1, b"\0\0\0\1"), pong, pong],
        [frame(7, 0, 0, bytes(7) + b"\1")],
    ]
    for frames in answers:
        events = [("received", CLIENT, data) for data in [greeting, *frames]]
        yield [*events, *control, ("closed", CLIENT, b"")], {}
    passed_on = ("received", UPSTREAM, b"GET / HTTP/1.1\r\nHost: example.test\r\n: b\r\n\r\n")
    served = [("received", CLIENT, data) for data in [frame(1, 5, 1, b"\x88"), pong, pong]]
    yield [("received", CLIENT, greeting), passed_on, *served, *control], {"upstream": True}
