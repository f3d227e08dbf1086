"""Time and memory for ten times the cases, on five HTTP servers that differ on every one."""

import argparse
import tempfile
from pathlib import Path

from measuring import row, timed_run
from support import write_lines


def run_anomalies(count):
    common = {"driver": "http", "filesystem": {"files": ["a.txt"]}}
    cases = (
        {"test_id": n, **common, "uri": {"authority": f"[::g{n}]", "path": "/a.txt"}}
        for n in range(count)
    )
    with tempfile.TemporaryDirectory() as scratch:
        record = timed_run(write_lines(Path(scratch) / "suite.jsonl", cases))
    assert record["counts"]["anomalies"] == count
    return record["wall"], record["usage"]["peak_memory_kb"] / 1000


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cases", type=int, default=1_000_000, help="of the large run")
parser.add_argument("--rounds", type=int, default=3, help="of the small run; the large one is long")
options = parser.parse_args()
small = [run_anomalies(options.cases // 10) for _ in range(options.rounds)]
large = run_anomalies(options.cases)
for index, (what, unit) in enumerate([("Time", "s"), ("Memory", "MB")]):
    tenths = [figures[index] for figures in small]
    row(f"{what} for {options.cases} anomalies, a tenth", [large[index]] * len(small), tenths, unit)
