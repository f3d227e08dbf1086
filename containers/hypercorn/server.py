import asyncio
import sys

import echo
from hypercorn.asyncio import serve
from hypercorn.config import Config

config = Config()
config.bind = [f"127.0.0.1:{sys.argv[1]}"]
if len(sys.argv) > 2:
    config.insecure_bind, config.bind = config.bind, [f"127.0.0.1:{sys.argv[2]}"]
    config.certfile, config.keyfile = "/tmp/cert.pem", "/tmp/key.pem"
# The default would close an idle connection while a busy host is still on its case.
config.keep_alive_timeout = 60
asyncio.run(serve(echo.asgi, config))
