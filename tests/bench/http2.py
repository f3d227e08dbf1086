"""HTTP/2: the bundled suite beside h2spec, on the same three servers. It needs Go."""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from measuring import held, row, timed_run

H2SPEC = "github.com/summerwind/h2spec/cmd/h2spec@v2.2.1+incompatible"
SERVERS = ["nginx-h2", "go-h2", "nghttpd"]


def h2spec_seconds_a_case(command):
    began = time.monotonic()
    said = subprocess.run(command, capture_output=True, text=True).stdout
    count, skipped = map(int, re.search(r"(\d+) tests, \d+ passed, (\d+) skipped", said).groups())
    return (time.monotonic() - began) / (count - skipped)


def beside_h2spec(program, server, rounds):
    """h2spec meets a server that is already up; ours is timed with and without starting one."""
    whole, cases, peer, hasty = [], [], [], []
    with held(server) as (_, port, enter):
        command = [*enter, program, "--host=127.0.0.1", f"--port={port}", "--path=/content"]
        for _ in range(rounds):
            record = timed_run("http2", targets=[server])
            count = record["counts"]["outcomes"]["answered"]
            whole.append(1000 * record["wall"] / count)
            cases.append(1000 * record["timings"]["cases"] / count)
            peer.append(1000 * h2spec_seconds_a_case(command))
            hasty.append(1000 * h2spec_seconds_a_case([*command, "--timeout=1"]))
    row(f"A case on {server}, whole command, h2spec", whole, peer, "ms", inverse=True)
    row("  the cases alone, h2spec --timeout=1", cases, hasty, "ms", inverse=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--h2spec", help="the program, if it is already built")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    if not options.h2spec:
        subprocess.run(["go", "install", H2SPEC], env=os.environ | {"GOBIN": scratch}, check=True)
    for name in SERVERS:
        beside_h2spec(options.h2spec or Path(scratch, "h2spec"), name, options.rounds)
