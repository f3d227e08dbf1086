import sys
from pathlib import Path

from own.describing import describe, on_host


def server(folder, name, *switches):
    """Describes strict_server.py as a target, and returns the options that choose it."""
    script = Path(__file__).with_name("strict_server.py")
    keys = on_host(sys.executable, "-B", script, "{{ports.main}}", *switches)
    return describe(folder, name, driver="http2", **keys)
