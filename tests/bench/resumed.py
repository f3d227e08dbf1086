"""Ten times the cases on one server, killed twice and resumed, beside a tenth run in one go."""

import argparse
import itertools
import json
import re
import tempfile
import time
from pathlib import Path

from dns_cases import dns_case
from fakes import start
from measuring import row
from support import Run, write_lines

# A sweep may have no more.
CASES_IN_SWEEP = 1_000_000


def suite_of(count):
    for first in range(0, count, CASES_IN_SWEEP):
        numbers = {"min": first, "max": min(first + CASES_IN_SWEEP, count) - 1}
        name = {"join": ["n", {"axis": "n", "as": "decimal"}, ".example.test."]}
        case = dns_case(f"c{first // CASES_IN_SWEEP}", "", {"name": name, "type": "A"})
        yield {**case, "sweep": [{"axis": "n", "numbers": [numbers]}]}


def peak_kilobytes(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


def check_each_case_once(results, count):
    with open(results) as lines:
        for number, line in itertools.zip_longest(range(count), lines):
            result = json.loads(line)
            assert result["test_id"].endswith(f"={number}") and result["outcome"] == "answered"


def measure(count, kill_at_sizes=()):
    """Gives the seconds, the peak memory in MB, and the size of the results."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "run"
        results = out / "results.jsonl"
        suite = write_lines(Path(scratch) / "suite.jsonl", suite_of(count))
        command = ["run", suite, "--target", "nsd", "--jobs", 1]
        peaks, began = [], time.monotonic()
        for size in kill_at_sizes:
            engine = start([*command, "--out", out])
            while not results.exists() or results.stat().st_size < size:
                assert engine.poll() is None, engine.stdout.read()
                time.sleep(0.05)
            peaks.append(peak_kilobytes(engine))
            engine.kill()
            engine.wait()
            command = ["run", "--resume"]
        engine = start([*command, "--out", out])
        printed, _ = engine.communicate()
        assert engine.returncode == 0, printed
        seconds = time.monotonic() - began
        check_each_case_once(results, count)
        peaks.append(Run(out).record["usage"]["peak_memory_kb"])
        return seconds, max(peaks) / 1000, results.stat().st_size


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cases", type=int, default=10_000_000, help="of the large run")
parser.add_argument("--rounds", type=int, default=3, help="of the small run; the large one is long")
options = parser.parse_args()
small = [measure(options.cases // 10)]
whole_size = 10 * small[0][2]
large = measure(options.cases, [whole_size // 3, whole_size * 2 // 3])
small += [measure(options.cases // 10) for _ in range(options.rounds - 1)]
for index, (what, unit) in enumerate([("Time", "s"), ("Memory", "MB")]):
    label = f"{what} for {options.cases} cases, killed twice and resumed, a tenth"
    row(label, [large[index]] * len(small), [figures[index] for figures in small], unit)
