"""HTTP/2: the time for a case beside h2spec's, on the same three servers. It needs Go."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from measuring import held, row, timed_run

# This file's own name would hide the tests' folder.
sys.path[0] = str(Path(__file__).parents[1] / "http2")
import h2spec  # noqa: E402


def beside_h2spec(program, server, rounds):
    """h2spec meets a server that is already up; ours is timed with and without starting one."""
    whole, running, peer = [], [], []
    with held(server) as (_, port, enter):
        for _ in range(rounds):
            record = timed_run("http2", targets=[server])
            count = record["counts"]["outcomes"]["answered"]
            whole.append(1000 * record["wall"] / count)
            running.append(1000 * record["timings"]["cases"] / count)
            began = time.monotonic()
            count = len(h2spec.verdicts(program, enter, port))
            peer.append(1000 * (time.monotonic() - began) / count)
    row(f"An HTTP/2 case on {server}, whole command, h2spec", whole, peer, "ms", inverse=True)
    row("  the cases alone", running, peer, "ms", inverse=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    built = h2spec.build(Path(scratch))
    for name in h2spec.SERVERS:
        beside_h2spec(built, name, options.rounds)
