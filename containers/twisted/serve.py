"""Serves master files with twisted.names, as `twistd dns --bindzone` would if it worked.

The argument is a file with a line for each zone: a port, a folder that holds the file "zone", and
the origin. Each zone has a port and a server of its own, since a chain of many authorities is slow.
"""

import gc
import os
import sys
import tempfile
from pathlib import Path

# These halve the time to start. Loading leaves little garbage, and TLS is optional in Twisted.
gc.disable()
sys.modules["OpenSSL"] = None  # type: ignore[assignment]

from twisted.internet import reactor  # noqa: E402
from twisted.names import authority, dns, server  # noqa: E402
from twisted.python import log  # noqa: E402


def serve(port: int, folder: Path, origin: str) -> None:
    try:
        # Twisted takes the origin from the file's name.
        named = Path(tempfile.mkdtemp(dir="."), origin)
        named.symlink_to(folder / "zone")
        zone = authority.BindAuthority(os.fsencode(named))
    except Exception as error:  # The parser lets any kind escape.
        print(f"cannot load {folder}/zone: {error!r}", flush=True)
        return
    factory = server.DNSServerFactory(authorities=[zone])
    reactor.listenUDP(port, dns.DNSDatagramProtocol(factory), interface="127.0.0.1")
    reactor.listenTCP(port, factory, interface="127.0.0.1")


for line in Path(sys.argv[1]).read_text().splitlines():
    port, folder, origin = line.split(" ")
    serve(int(port), Path(folder), origin)
# Not before, or it would write three lines for each port.
log.startLogging(sys.stderr, setStdout=False)
gc.freeze()
gc.enable()
print("all zones read", flush=True)
reactor.run()
