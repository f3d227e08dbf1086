"""An HTTP/2 echo server that keeps RFC 9113, but for the flaws that it is given.

Usage: strict_server.py PORT [FLAW or LENIENCY]...

Every check has a name, and the flaw of that name leaves it out. HPACK is PyPI's, which shares
nothing with the driver's encoder or with libnghttp2.
"""

import contextlib
import re
import socket
import socketserver
import struct
import sys
import time
from dataclasses import dataclass, field

import hpack

DATA, HEADERS, PRIORITY, RESET, SETTINGS, PUSH, PING, GOAWAY, UPDATE, CONTINUATION = range(10)
END_STREAM, ACK, END_HEADERS, PADDED, HAS_PRIORITY = 1, 1, 4, 8, 0x20
PROTOCOL, FLOW_CONTROL, CLOSED, FRAME_SIZE, REFUSED, COMPRESSION = 1, 3, 5, 6, 7, 9
MOST, STREAM_LIMIT = 2**31 - 1, 10
TOKEN = rb"[-!#$%&'*+.^_`|~0-9A-Za-z]+"
HOP_FIELDS = {b"connection", b"proxy-connection", b"keep-alive", b"transfer-encoding", b"upgrade"}
SWITCHES = set(sys.argv[2:])


class ConnectionFault(Exception):
    pass


class StreamFault(Exception):
    pass


def forbid(name, is_wrong, fault=ConnectionFault, code=PROTOCOL):
    if is_wrong and name not in SWITCHES:
        raise fault(PROTOCOL if "generic-codes" in SWITCHES else code)


def malformed(name, is_wrong):
    forbid(name, is_wrong, StreamFault)


def check_fields(fields):
    for name, value in fields:
        malformed("upper-case-name", re.search(rb"[A-Z]", name))
        malformed("byte-in-name", re.search(rb"[^!-~]", name))
        malformed("colon-in-name", b":" in name[1:])
        malformed("name-is-no-token", not name or re.search(rb'["(),/;-@[-\]{}]', name))
        malformed("line-break-in-value", re.search(rb"[\0\r\n]", value))
        malformed("space-around-value", value != value.strip(b" \t"))
        malformed("control-in-value", re.search(rb"[\1-\10\13\14\16-\37\177]", value))
        malformed("connection-field", name in HOP_FIELDS)
        malformed("other-te", name == b"te" and value != b"trailers")


def check_head(fields):
    names = [name for name, _ in fields if name.startswith(b":")]
    head = dict(fields)
    method, path = head.get(b":method", b"GET"), head.get(b":path", b"/")
    malformed("unknown-pseudo", set(names) - {b":method", b":scheme", b":authority", b":path"})
    malformed("repeated-pseudo", len(set(names)) < len(names))
    malformed("late-pseudo", names != [name for name, _ in fields[: len(names)]])
    if method == b"CONNECT":
        return malformed("wrong-connect", set(names) != {b":method", b":authority"})
    malformed("missing-pseudo", {b":method", b":scheme", b":path"} - set(names))
    malformed("empty-path", not path)
    is_asterisk = (method, path) == (b"OPTIONS", b"*")
    malformed("invalid-path", not is_asterisk and not re.fullmatch(rb"(/[!\"$-~]*)?", path))
    malformed("invalid-method", not re.fullmatch(TOKEN, method))
    malformed("invalid-scheme", not re.fullmatch(rb"[a-z][-+.\w]*", head.get(b":scheme", b"http")))
    malformed("userinfo", b"@" in head.get(b":authority", b""))
    hosts = {head[name] for name in (b"host", b":authority") if name in head}
    malformed("other-host", len(hosts) > 1)


@dataclass
class Stream:
    window: int
    fields: list | None = None
    body: bytes = b""
    content: bytes | None = None  # what is left of the response, once that has begun
    is_ended: bool = False


@dataclass
class Block:
    stream: int
    ends_stream: bool
    data: bytearray = field(default_factory=bytearray)


class Handler(socketserver.StreamRequestHandler):
    def send(self, kind, flags=0, stream=0, payload=b""):
        header = len(payload).to_bytes(3) + struct.pack("!BBI", kind, flags, stream)
        self.wfile.write(header + payload)

    def take(self, size):
        if len(data := self.rfile.read(size)) < size:
            raise EOFError
        return data

    def handle(self):
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.decoder, self.encoder = hpack.Decoder(1 << 20), hpack.Encoder()
        self.streams, self.opened, self.block, self.has_settings = {}, [0], None, False
        self.window = self.initial = 65535
        offer = [(3, STREAM_LIMIT), (2, "offers-push" in SWITCHES)]
        with contextlib.suppress(EOFError, OSError):
            self.send(SETTINGS, payload=b"".join(struct.pack("!HI", *pair) for pair in offer))
            try:
                forbid("preface", self.take(24) != b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
                while True:
                    self.read_frame()
            except ConnectionFault as fault:
                self.leave(*fault.args)

    def leave(self, code):
        last = 0 if "low-last-stream" in SWITCHES else self.opened[-1]
        if "no-goaway" not in SWITCHES:
            self.send(GOAWAY, payload=struct.pack("!II", last, code))
        if "lingers" not in SWITCHES:
            self.request.shutdown(socket.SHUT_WR)
        self.rfile.read()

    def read_frame(self):
        size, (kind, flags, number) = (
            int.from_bytes(self.take(3)),
            struct.unpack("!BBI", self.take(6)),
        )
        number &= 2**32 - 1 if "reads-reserved-bit" in SWITCHES else MOST
        payload = self.take(size)
        try:
            self.check_frame(kind, flags, number, size)
            self.act(kind, flags, number, payload)
        except StreamFault as fault:
            if "raises-errors" in SWITCHES:
                raise ConnectionFault(*fault.args) from None
            self.streams.pop(number, None)
            self.send(RESET, 0, number, struct.pack("!I", *fault.args))
        self.flush()

    def check_frame(self, kind, flags, number, size):
        forbid("settings-first", not self.has_settings and kind != SETTINGS)
        self.has_settings = True
        forbid("frame-size", size > 16384, code=FRAME_SIZE)
        forbid("broken-block", self.block and (kind, number) != (CONTINUATION, self.block.stream))
        forbid("stray-continuation", kind == CONTINUATION and not self.block)
        forbid("stream-zero", not number and kind in (DATA, HEADERS, PRIORITY, RESET))
        forbid("other-stream", number and kind in (SETTINGS, PING, GOAWAY))
        forbid("client-push", kind == PUSH)
        for name, which, right in (("reset", RESET, 4), ("ping", PING, 8), ("update", UPDATE, 4)):
            forbid(f"{name}-length", kind == which and size != right, code=FRAME_SIZE)
        forbid("goaway-length", kind == GOAWAY and size < 8, code=FRAME_SIZE)
        forbid("settings-length", kind == SETTINGS and size % 6, code=FRAME_SIZE)
        forbid("ack-length", kind == SETTINGS and flags & ACK and size, code=FRAME_SIZE)
        forbid("priority-length", kind == PRIORITY and size != 5, StreamFault, FRAME_SIZE)
        is_idle = number and (number % 2 == 0 or number > self.opened[-1])
        forbid("idle-stream", is_idle and kind in (DATA, RESET, UPDATE))
        forbid("unknown-type", "refuses-unknown-type" in SWITCHES and kind > CONTINUATION)
        forbid("unused-flag", "refuses-unused-flag" in SWITCHES and flags & 0x40)

    def act(self, kind, flags, number, payload):
        if kind in (DATA, HEADERS):
            start = bool(flags & PADDED) + 5 * bool(kind == HEADERS and flags & HAS_PRIORITY)
            forbid("short-frame", len(payload) < start, code=FRAME_SIZE)
            padding = payload[0] if flags & PADDED and payload else 0
            forbid("long-padding", padding and start + padding > len(payload))
            kept = 0 if "keeps-padding" in SWITCHES and kind == DATA else padding
            payload = payload[start : len(payload) - kept]
        if kind == DATA and (stream := self.stream_to_add_to(number)):
            stream.body += payload
            self.go_on(number, stream, flags & END_STREAM)
        if kind == HEADERS:
            self.block = Block(number, bool(flags & END_STREAM))
        if kind in (HEADERS, CONTINUATION) and self.block:
            self.block.data += payload
            if flags & END_HEADERS:
                block, self.block = self.block, None
                self.read_block(block)
        if kind == RESET and "sends-after-reset" not in SWITCHES:
            if self.streams.pop(number, None) and "answers-reset" in SWITCHES:
                self.send(RESET, 0, number, payload)
        if kind == SETTINGS and not flags & ACK:
            self.read_settings(payload)
        if kind == PING and (not flags & ACK or "answers-ping-ack" in SWITCHES):
            echoed = payload.upper() if "changes-ping" in SWITCHES else payload
            if "ignores-ping" not in SWITCHES:
                self.send(PING, ACK, 0, echoed[:8].ljust(8))
        if kind == UPDATE:
            self.read_update(number, int.from_bytes(payload) & MOST)

    def read_settings(self, payload):
        for name, value in struct.iter_unpack("!HI", payload[: len(payload) // 6 * 6]):
            forbid("push-setting", name == 2 and value > 1)
            forbid("window-setting", name == 4 and value > MOST, code=FLOW_CONTROL)
            forbid("frame-setting", name == 5 and not 2**14 <= value < 2**24)
            forbid("unknown-setting", "refuses-unknown-setting" in SWITCHES and name > 6)
            if name == 1 and "keeps-table-size" not in SWITCHES:
                self.encoder.header_table_size = min(value, 4096)
            if name == 4:
                for stream in [] if "keeps-windows" in SWITCHES else self.streams.values():
                    stream.window += value - self.initial
                    forbid("window-by-settings", stream.window > MOST, code=FLOW_CONTROL)
                    if "no-negative-window" in SWITCHES:
                        stream.window = max(stream.window, 0)
                self.initial = value
        if "no-ack" not in SWITCHES or not payload:
            self.send(SETTINGS, ACK)

    def read_update(self, number, increment):
        if not number:
            self.window += increment
            forbid("no-increment", not increment)
            forbid("large-window", self.window > MOST, code=FLOW_CONTROL)
        elif stream := self.streams.get(number):
            stream.window += increment
            forbid("no-stream-increment", not increment, StreamFault)
            forbid("large-stream-window", stream.window > MOST, StreamFault, FLOW_CONTROL)

    def stream_to_add_to(self, number):
        """What comes on a closed stream is dropped, as RFC 9113 5.1 allows."""
        stream = self.streams.get(number)
        forbid("after-end", stream and stream.is_ended, StreamFault, CLOSED)
        return stream if stream and not stream.is_ended else None

    def read_block(self, block):
        number = block.stream
        try:
            fields = [
                tuple(map(bytes, line)) for line in self.decoder.decode(bytes(block.data), True)
            ]
        except hpack.HPACKError:
            forbid("undecodable", True, code=COMPRESSION)
            fields = []
        if number not in self.opened:
            forbid("even-stream", number % 2 == 0)
            forbid("lower-stream", number < self.opened[-1])
            self.opened.append(number)
            forbid("stream-limit", len(self.streams) >= STREAM_LIMIT, StreamFault, REFUSED)
            self.streams[number] = Stream(self.initial)
        if not (stream := self.stream_to_add_to(number)):
            return
        check_fields(fields)
        if stream.fields is None:
            check_head(fields)
            stream.fields = fields
        else:
            malformed("pseudo-in-trailers", any(name[:1] == b":" for name, _ in fields))
            malformed("unended-trailers", not block.ends_stream)
        self.go_on(number, stream, block.ends_stream)

    def go_on(self, number, stream, has_ended):
        stream.is_ended = bool(has_ended)
        lengths = {value for name, value in stream.fields if name == b"content-length"}
        if has_ended:
            malformed("content-length", lengths - {b"%d" % len(stream.body)})
            self.respond(number, stream)

    def respond(self, number, stream):
        head = dict(stream.fields)
        method, path = head.get(b":method", b""), head.get(b":path", b"")
        self.misbehave(path, number)
        lines = [line for line in stream.fields if line[0][:1] != b":" and line[0] != b"cookie"]
        if cookies := [value for name, value in stream.fields if name == b"cookie"]:
            lines.append(
                (b"cookie", (b", " if "cookie-comma" in SWITCHES else b"; ").join(cookies))
            )
        size = 20000 if path == b"/content" else 0
        reply = {":status": 200, "content-length": size + ("wrong-length" in SWITCHES)}
        reply |= {"echo-method": method.hex(), "echo-target": path.hex()}
        reply |= {"echo-length": len(stream.body), "echo-body": stream.body[:1024].hex()}
        if len(echoed := ",".join(f"{n.hex()}={v.hex()}" for n, v in lines)) < 10000:
            reply["echo-fields"] = echoed
        reply |= {"X-Upper": 1} if "upper-case-reply" in SWITCHES else {}
        stream.content = bytes(0 if method == b"HEAD" else size)
        self.send(HEADERS, END_HEADERS, number, self.encoder.encode(reply, huffman=False))

    def misbehave(self, path, number):
        """Without end, until the client leaves."""
        while path == b"/flood-pings":
            self.send(PING, 0, 0, bytes(8))
        while path == b"/flood-frames":
            self.send(0x77, 0, number, bytes(16384))
        if path in (b"/flood-fields", b"/drip-frames"):
            self.send(HEADERS, 0, number, b"\x88")
        while path == b"/flood-fields":
            self.send(CONTINUATION, 0, number, b"\x90" * 16384)
        while path == b"/drip-frames":
            self.send(CONTINUATION, 0, number)
            time.sleep(0.02)
        while path == b"/drip-bytes":
            self.wfile.write(b"\1")
            time.sleep(0.02)

    def flush(self):
        most = 1 << 20 if "large-frames" in SWITCHES else 16384
        for number, stream in list(self.streams.items()):
            while stream.content is not None and number in self.streams:
                own = most if "ignores-stream-window" in SWITCHES else stream.window
                shared = most if "ignores-window" in SWITCHES else self.window
                part = stream.content[: max(0, min(own, shared, most))]
                if stream.content and not part:
                    break
                stream.content = stream.content[len(part) :]
                stream.window -= len(part)
                self.window -= len(part)
                self.send(DATA, 0 if stream.content else END_STREAM, number, part)
                if not stream.content:
                    del self.streams[number]


class Server(socketserver.ThreadingTCPServer):
    request_queue_size = 256
    daemon_threads = allow_reuse_address = True


Server(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
