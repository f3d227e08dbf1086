"""The table that opens docs/performance.md: each protocol beside its load generator or its past."""

import argparse
import subprocess
import sys
from pathlib import Path

PARTS = {
    "dns": ["--only-dnsperf"],
    "bgp": ["--only-reuse"],
    "web": ["--only-wrk"],
    "mail": ["--only-smtp-source"],
    "release": [],
    "resumed": [],
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", default="3")
rounds = ["--rounds", parser.parse_args().rounds]
here = Path(__file__).parent
commands = ([sys.executable, here / f"{name}.py", *only, *rounds] for name, only in PARTS.items())
sys.exit(max(subprocess.run(command).returncode for command in commands))
