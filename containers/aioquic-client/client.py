"""Opens QUIC connections with aioquic, on request. Usage: client.py LAUNCHER_PORT

A request is a TCP connection that names a server's port, and the two connections end together.
Starting Python for each would cost far more than the handshake.
"""

import asyncio
import ssl
import sys

from aioquic.asyncio import QuicConnectionProtocol
from aioquic.quic.configuration import QuicConfiguration
from aioquic.quic.connection import QuicConnection


async def hold_connection(port: int, request: asyncio.StreamReader) -> None:
    # The driver's certificate is self-signed.
    configuration = QuicConfiguration(
        alpn_protocols=["h3"], server_name="example.test", verify_mode=ssl.CERT_NONE
    )
    transport, protocol = await asyncio.get_running_loop().create_datagram_endpoint(
        lambda: QuicConnectionProtocol(QuicConnection(configuration=configuration)),
        local_addr=("127.0.0.1", 0),
    )
    protocol.connect(("127.0.0.1", port))
    ends = [asyncio.ensure_future(end) for end in (protocol.wait_closed(), request.read())]
    await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
    for end in ends:
        end.cancel()
    # Its timers go on for a while, and each send on a closed transport would log an error.
    transport.sendto = lambda *_: None  # type: ignore[method-assign]
    transport.close()


async def serve(request: asyncio.StreamReader, reply: asyncio.StreamWriter) -> None:
    if port := await request.readline():  # a probe sends none
        await hold_connection(int(port), request)
    reply.close()


async def main() -> None:
    launcher = await asyncio.start_server(serve, "127.0.0.1", int(sys.argv[1]))
    await launcher.serve_forever()


asyncio.run(main())
