"""explore: its rate beside run's, what feedback adds, and its memory."""

import argparse
import statistics
import tempfile
from pathlib import Path

from measuring import row, timed_run
from support import Run, cornercase

TARGETS = {"http": ["nginx", "h2o", "lighttpd"], "http-stream": ["go", "hyper", "fasthttp"]}
SEEDS = Path(__file__).parent.parent / "explore"
FOUR = {"http": SEEDS / "four-http.jsonl", "http-stream": SEEDS / "four.jsonl"}


def search(suite, targets, count, *options):
    named = [word for target in targets for word in ("--target", target)]
    with tempfile.TemporaryDirectory() as folder:
        cornercase("explore", suite, *named, "--cases", count, "--out", folder, *options)
        record = Run(Path(folder)).record
    assert record["counts"]["tried"] == count
    assert not any("set_aside" in target for target in record["targets"])
    return record


def rate(folder, count, rounds):
    """run gets as many mutants of the same seeds, ready made. Shrinking counts against explore."""
    for driver, targets in TARGETS.items():
        ours, peer = [], []
        for seed in range(1, rounds + 1):
            ours.append(count / search(driver, targets, count, "--seed", seed)["timings"]["cases"])
            suite = folder / "mutants.jsonl"
            suite.write_text(cornercase("explore", driver, "--print", count, "--seed", seed).stdout)
            peer.append(count / timed_run(suite, targets=targets)["timings"]["cases"])
        row(f"explore on {driver}, run", ours, peer, "/s")


def feedback(count, seeds):
    """From few seeds, so that there is much to find."""
    for driver, targets in TARGETS.items():
        sides = [
            [search(FOUR[driver], targets, count, "--seed", seed, *option) for seed in seeds]
            for option in ([], ["--no-feedback"])
        ]
        for name in ("behaviours", "findings"):
            numbers = [[record["counts"][name] for record in side] for side in sides]
            row(f"{name} on {driver} with feedback, without", *numbers, "")
            print(f"  by seed: {numbers[0]}, {numbers[1]}; means", *map(statistics.mean, numbers))


def memory(count):
    seeds, targets = FOUR["http-stream"], TARGETS["http-stream"]
    records = [search(seeds, targets, cases) for cases in (10 * count, count)]
    peaks = [[record["usage"]["peak_memory_kb"] / 1024] for record in records]
    row(f"peak memory for {10 * count} cases, for {count}", *peaks, "MB")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", choices=["rate", "feedback", "memory"])
parser.add_argument("--cases", type=int, help="by default 30,000 for the rate, and else 20,000")
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()
if options.only in (None, "rate"):
    with tempfile.TemporaryDirectory() as scratch:
        rate(Path(scratch), options.cases or 30_000, options.rounds)
if options.only in (None, "feedback"):
    feedback(options.cases or 20_000, range(1, 6))
if options.only in (None, "memory"):
    memory(options.cases or 20_000)
