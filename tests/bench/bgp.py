"""Time for a BGP case: on routers that keep running beside `--isolate`, and beside the 25 s that
the Eywa harness sleeps for each input and router.

The first runs the bundled cases of the commonest topology, on all routers at once. For the second,
each router runs Eywa's confederation inputs alone, in a few batches. A batch is one whole command,
with its container's start, and only the inputs that the router can express are counted.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import support
from measuring import row

HARNESS_SECONDS = 25
ROUTERS = ["frr", "gobgp", "bird", "openbgpd"]
INPUTS = support.SHARED / "data" / "eywa" / "confed.jsonl"


def time_batch(router: str, cases: list[dict]) -> tuple[float, int]:
    """Returns the seconds, and the number of cases that ran."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        done = support.run(Path(folder), cases, targets=[router])
        seconds = time.perf_counter() - start
        outcomes = [line["outcome"] for line in done.results.values()]
    if failed := set(outcomes) - {"answered", "refused_setup", "unsupported"}:
        sys.exit(f"{router}: some cases ended as {sorted(failed)}")
    return seconds, len(outcomes) - outcomes.count("unsupported")


def print_row(what: str, batches: list[tuple[float, int]]) -> None:
    count = sum(ran for _, ran in batches)
    if count == 0:
        print(f"BGP, {what} | can express none of these inputs | |")
        return
    each = sum(seconds for seconds, _ in batches) / count
    ratios = [HARNESS_SECONDS * ran / seconds for seconds, ran in batches]
    print(
        f"BGP, {what}, {count} cases | {each * 1000:.0f} ms a case | {HARNESS_SECONDS} s of sleep"
        f" | {HARNESS_SECONDS / each:.0f} ({min(ratios):.0f} to {max(ratios):.0f})",
        flush=True,
    )


def plain_cases() -> list[dict]:
    """Those of three ordinary ASes. They allow any answer, so that there is little to confirm."""
    other_setups = {"originSubAS", "rival", "listener", "localPref", "originatedByR2", "observed"}
    return [
        case | {"expect": [{}]}
        for case in support.bundled_cases("bgp")
        if [case["originAS"], *(case[r]["asNumber"] for r in ("router2", "router3"))]
        == [100, 200, 300]
        and not other_setups & case.keys()
        and case["cites"][0]["rfc"] in (4271, 7606)
    ]


def compare_with_isolate(rounds: int) -> None:
    cases = plain_cases()
    seconds: dict[str, list[float]] = {"shared": [], "alone": []}
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as folder:
            shared = support.run(Path(folder), cases, name="shared")
            alone = support.run(Path(folder), cases, "--isolate", name="alone")
            if other := [k for k, v in alone.answers.items() if v != shared.answers[k]]:
                sys.exit(f"--isolate gave other answers: {other}")
            seconds["shared"].append(shared.record["timings"]["cases"])
            seconds["alone"].append(alone.record["timings"]["cases"])
    row(
        "BGP cases of one topology, --isolate",
        seconds["shared"],
        seconds["alone"],
        "s",
        inverse=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=655, help="how many inputs (default: all)")
    parser.add_argument("--batches", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3, help="beside --isolate")
    parser.add_argument("--only-reuse", action="store_true", help="only the row beside --isolate")
    options = parser.parse_args()
    support.cornercase("targets", "build", "bgp")
    compare_with_isolate(options.rounds)
    if options.only_reuse:
        return
    if not INPUTS.exists():
        sys.exit(f"needs {INPUTS}")
    cases = support.read_lines(INPUTS)[: options.size]
    timings = []
    for router in ROUTERS:
        batches = [time_batch(router, cases[i :: options.batches]) for i in range(options.batches)]
        print_row(router, batches)
        timings.append(batches)
    totals = [
        (sum(seconds for seconds, _ in batch), sum(ran for _, ran in batch))
        for batch in zip(*timings, strict=True)
    ]
    print_row("all four routers", totals)


if __name__ == "__main__":
    main()
