"""The fixed cost of `run` and `replay`, beside a container that starts and does nothing."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

from fakes import ENGINE
from measuring import row, timed_run
from support import cornercase, run

CASE = {"test_id": 1, "driver": "http", "filesystem": {"files": ["a.txt"]}, "target": "/a.txt"}
# Podman's own limits are above what some hosts allow.
OPTIONS = ["--rm", "--network=none", "--ulimit=nofile=1024:1024", "--ulimit=nproc=1024:1024"]


def seconds(work, *arguments):
    began = time.monotonic()
    work(*arguments)
    return time.monotonic() - began


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=9)
options = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    first = run(Path(scratch), [CASE], targets=["nginx"])
    idle = [ENGINE, "run", *OPTIONS, first.record["targets"][0]["image"], "true"]
    rounds = [
        (
            timed_run([CASE], targets=["nginx"])["wall"],
            seconds(cornercase, "replay", first.path, 1, "--target", "nginx"),
            seconds(subprocess.check_call, idle),
        )
        for _ in range(options.rounds)
    ]
runs, replays, peer = zip(*rounds, strict=True)
row("Time for a run of one case on nginx, an idle container", runs, peer, "s")
row("  its replay", replays, peer, "s")
