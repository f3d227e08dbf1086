"""HTTP: beside wrk, beside a Python harness, and beside --isolate."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import beside_isolate, held, row, timed_run
from support import ROOT, bundled_cases, write_lines

FILES = {"files": ["a.txt"]}
SERVERS = ["nginx", "apache", "lighttpd", "caddy", "h2o"]


def beside_wrk(folder, count, rounds):
    headers = [["Host", "example.test"], ["Connection", "close"]]
    common = {"driver": "http", "filesystem": FILES, "headers": headers}
    cases = ({"test_id": n, **common, "target": f"/a.txt?{n}"} for n in range(count))
    suite = write_lines(folder / "many.jsonl", cases)
    records, peer = [], []
    for _ in range(rounds):
        records.append(timed_run(suite, "--jobs", 1, targets=["nginx"]))
        assert records[-1]["counts"]["outcomes"]["answered"] == count
        with held("nginx") as (_, port, enter):
            wrk = ["wrk", "-t1", "-c32", "-d4s", "-HConnection: close"]
            said = subprocess.check_output([*enter, *wrk, f"http://127.0.0.1:{port}/a.txt"])
        assert b"Non-2xx" not in said
        peer.append(float(re.search(rb"Requests/sec: +(\S+)", said)[1]))
    row("HTTP on nginx, wrk", [count / r["timings"]["cases"] for r in records], peer, "/s")
    row("  with validation and start-up", [count / r["wall"] for r in records], peer, "/s")
    megabytes = max(record["usage"]["peak_memory_kb"] for record in records) / 1000
    print(f"  peak memory for {count} cases | {megabytes:.0f} MB")


def beside_python(folder, rounds):
    """On the suite's cases for the one document root that `targets up` serves."""
    cases = [c for c in bundled_cases("http") if c.get("filesystem") == FILES]
    suite = write_lines(folder / "one-root.jsonl", cases)
    ours = [timed_run(suite)["usage"]["cpu_seconds"] for _ in range(rounds)]
    peer = [0.0] * rounds
    harness = [sys.executable, ROOT / "tests" / "asyncio_harness.py", suite, folder / "out"]
    for server in SERVERS:
        with held(server) as (_, port, enter):
            for index in range(rounds):
                peer[index] += float(subprocess.check_output([*enter, *harness, port]))
    row(f"Client CPU for {len(cases)} HTTP cases, asyncio", ours, peer, "s", inverse=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cases", type=int, default=100_000)
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--only-wrk", action="store_true", help="leave the other rows out")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    beside_wrk(Path(scratch), options.cases, options.rounds)
    if not options.only_wrk:
        beside_isolate("HTTP suite on five servers", bundled_cases("http"), 25, options.rounds)
        beside_python(Path(scratch), options.rounds)
