"""Stands between R1 and R2. Of every three handshakes it drops one, and ends one as a collision."""

import contextlib
import select
import socket
import sys

COLLISION = b"\xff" * 16 + bytes([0, 21, 3, 6, 7])
OPEN = 1


def relay(peer, router, after_open):
    """Says whether the router sent an OPEN. `after_open` then takes the place of all else."""
    opened = False
    with contextlib.suppress(OSError):
        while True:
            source = select.select([peer, router], [], [])[0][0]
            data = source.recv(65536)
            if not data:
                break
            opened |= source is router and data[18:19] == bytes([OPEN])
            if opened and after_open is not None:
                peer.sendall(data[: int.from_bytes(data[16:18], "big")] + after_open)
                peer.shutdown(socket.SHUT_WR)
                while peer.recv(65536):
                    pass
                break
            (peer if source is router else router).sendall(data)
    return opened


listener = socket.create_server(("192.0.2.2", int(sys.argv[1])))
print("listening", flush=True)
handshakes = 0
while True:
    with listener.accept()[0] as peer, contextlib.suppress(OSError):
        address = ("192.0.2.2", int(sys.argv[2]))
        with socket.create_connection(address, source_address=("192.0.2.1", 0)) as router:
            handshakes += relay(peer, router, [b"", COLLISION, None][handshakes % 3])
