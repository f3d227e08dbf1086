"""An aioquic server that misbehaves as the server name in a ClientHello asks.

Usage: PORT [FAULT], where FAULT stands for every name.
"""

import asyncio
import os
import random
import sys
from collections.abc import Callable, Iterator

from aioquic import tls
from aioquic.asyncio import QuicConnectionProtocol, serve
from aioquic.buffer import Buffer
from aioquic.quic.configuration import QuicConfiguration
from aioquic.quic.connection import QuicConnection, QuicConnectionError
from aioquic.quic.events import QuicEvent, StreamDataReceived
from aioquic.quic.packet import QuicErrorCode

real_handle_hello = tls.Context._server_handle_hello
real_datagrams = QuicConnection.datagrams_to_send
real_push_finished = tls.push_finished
BAD_REQUEST = bytes.fromhex("01040000ff04")
noise = random.Random(1)
refusals_left = {"busy": 2, "always-busy": 1000}


def push_wrong_finished(out: Buffer, finished: tls.Finished) -> None:
    real_push_finished(out, tls.Finished(verify_data=bytes(len(finished.verify_data))))


def handle_hello(self: tls.Context, hello: Buffer, *outputs: Buffer) -> None:
    self.fault = sys.argv[2] if sys.argv[2:] else tls.pull_client_hello(hello).server_name
    hello.seek(0)
    if refusals_left.get(self.fault, 0) > 0:
        refusals_left[self.fault] -= 1
        raise QuicConnectionError(QuicErrorCode.CONNECTION_REFUSED, 0, "busy")
    self._request_client_certificate = self.fault == "wants-certificate"
    tls.push_finished = push_wrong_finished if self.fault == "bad-finished" else real_push_finished
    real_handle_hello(self, hello, *outputs)


def noisy(datagram: bytes) -> Iterator[bytes]:
    yield b"\0"
    yield noise.randbytes(1200)
    for size in (1, 6, 30, len(datagram) // 2):
        yield datagram[:size]
    yield from (datagram, datagram)


FAULTS: dict[str, Callable[[bytes], Iterator[bytes]]] = {
    "noisy": noisy,
    "garbage": lambda datagram: iter([datagram[:20] + noise.randbytes(len(datagram))]),
    "cut-off": lambda datagram: iter([datagram[:40]]),
    "silent": lambda _: iter([]),
}


def datagrams_to_send(self: QuicConnection, now: float) -> list[tuple[bytes, object]]:
    name = getattr(getattr(self, "tls", None), "fault", "")
    if name == "confirms-early" and not self._handshake_complete:
        self._handshake_complete = self._handshake_done_pending = True
    datagrams: list[tuple[bytes, object]] = real_datagrams(self, now)
    fault = FAULTS.get(name)
    if not fault:
        return datagrams
    return [(changed, peer) for datagram, peer in datagrams for changed in fault(datagram)]


class Peer(QuicConnectionProtocol):
    lost = 0

    def fault(self) -> str:
        return getattr(getattr(self._quic, "tls", None), "fault", "")

    def datagram_received(self, data: bytes, address: object) -> None:
        if self.fault() == "gives-up":
            print("cannot go on", flush=True)
            os._exit(1)
        if self.fault() == "loses-large" and len(data) == 1300 and self.lost < 2:
            self.lost += 1
        else:
            super().datagram_received(data, address)

    def quic_event_received(self, event: QuicEvent) -> None:
        if not (isinstance(event, StreamDataReceived) and event.end_stream):
            return
        self._quic.send_stream_data(0, BAD_REQUEST, end_stream=True)
        self.transmit()
        if self.fault() == "resets-late":
            self._quic.reset_stream(0, 0x10E)


async def main() -> None:
    configuration = QuicConfiguration(is_client=False, alpn_protocols=["h3"])
    configuration.load_cert_chain("/site/cert.pem", "/site/key.pem")
    await serve("127.0.0.1", int(sys.argv[1]), configuration=configuration, create_protocol=Peer)
    await asyncio.Event().wait()


tls.Context._server_handle_hello = handle_hello
QuicConnection.datagrams_to_send = datagrams_to_send
asyncio.run(main())
