"""What a mail server sends in cases whose deliveries and last replies no transcript holds."""

SERVER, MARKER, FIRST_PEER = range(3)
ENVELOPE = ["EHLO a.test", "MAIL FROM:<user@example.test>", "RCPT TO:<user@example.test>"]
MESSAGE = "Subject: a\r\n b\r\n\r\n..one\r\n"
OFFER = (
    b"250-a.test\r\n250-PIPELINING\r\n250-CHUNKING\r\n250-STARTTLS\r\n250-8BITMIME\r\n"
    b"250 ENHANCEDSTATUSCODES\r\n"
)
OK = b"250 2.0.0 Queued as 1a2b\r\n"
TRACE = b"Return-Path: <a@b>\r\nReceived: from a\r\n by b id 7; 1 Jan\r\nDate: 1 Jan\r\n"


def delivery(peer, content, sender=b"a@b"):
    lines = b"LHLO a\r\nMAIL FROM:<%s>\r\nRCPT TO:<c@d>\r\nDATA\r\n%s.\r\nQUIT\r\n"
    return [("received", peer, lines % (sender, content)), ("closed", peer, b"")]


def marker(peer):
    """The stage's clock starts at one second."""
    replies = b"220 a\r\n" + OK * 3 + b"354 a\r\n" + OK
    return [("received", MARKER, replies), *delivery(peer, b"\r\nCornerCase marker 1000000\r\n")]


def sessions():
    fields = ["mail", "replies", "greeting", "extensions", "syntax_error"]
    chunks = [{"chunk": MESSAGE[:9]}, {"chunk": MESSAGE[9:], "last": True}]
    for then, replies in [
        ([{"line": "DATA"}, {"line": MESSAGE + "."}], b"354 a\r\n" + OK),
        ([{"pipeline": ["RSET", "DATA"]}, {"raw": MESSAGE + ".\r\n"}], OK + b"354 a\r\n" + OK * 2),
        (chunks, OK * 2),
        ([{"starttls": "STARTTLS"}, {"line": "NOOP"}], b"454 4.7.0 No\r\n"),
    ]:
        events = [
            *marker(FIRST_PEER),
            ("received", SERVER, b"220 a.test 1\r\n" + OFFER + OK * 2 + replies + b"221 a\r\n"),
            *delivery(FIRST_PEER + 1, TRACE + MESSAGE.encode()),
            *delivery(FIRST_PEER + 2, b"Auto-Submitted: auto-replied\r\n\r\na\r\n", sender=b""),
            *marker(FIRST_PEER + 3),
        ]
        yield {"test_id": 1, "commands": ENVELOPE, "then": then, "observe": fields}, events
    secured = {"then": [{"starttls": "STARTTLS"}, {"line": "EHLO a.test"}], "observe": fields[1:]}
    in_the_clear = ("received", SERVER, b"220 a.test\r\n" + OFFER + b"220 Go on\r\n" + OK)
    for after in [("received", SERVER, OFFER + b"221 a\r\n"), ("failed", SERVER, b"")]:
        yield {"test_id": 1, "commands": ENVELOPE[:1], **secured}, [in_the_clear, after]
