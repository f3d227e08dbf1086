"""DNS: beside dnsperf on one zone, and beside --isolate on Ferret's valid set."""

import argparse
import collections
import json
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path

from dns_cases import COMPILED, FERRET, ferret_cases
from measuring import held, row, timed_run
from support import ROOT, run

IN_FLIGHT = 32  # nsd's `concurrency`


def questions(count):
    """Half get an address, half a name error."""
    return [f"{'www' if n % 2 else f'missing{n}'}.example.test." for n in range(count)]


def write_suite(path, names, per_case):
    # `targets up` serves the first control's zone to dnsperf, so both ask of the same one.
    control = json.loads((ROOT / "drivers" / "dns" / "controls.json").read_text())[0]
    setup = {"driver": "dns", "origin": control["origin"], "zone": control["zone"]}
    queries = [{"name": name, "type": "A"} for name in names]
    with path.open("w") as suite:
        for first in range(0, len(queries), per_case):
            case = {"test_id": first, **setup, "queries": queries[first : first + per_case]}
            print(json.dumps(case), file=suite)
    return path


def our_rate(suite, queries):
    record = timed_run(suite, targets=["nsd"])
    assert record["counts"]["outcomes"]["answered"] == record["counts"]["cases"]
    return queries / record["timings"]["cases"]


def dnsperf_rate(names):
    with held("nsd") as (_, port, enter):
        report = subprocess.check_output(
            [*enter, "dnsperf", "-s", "127.0.0.1", "-p", port, "-n", "1", "-q", str(IN_FLIGHT)],
            input="".join(f"{name} A\n" for name in names),
            text=True,
        )
    assert f"NOERROR {len(names) // 2} " in report, report
    return float(re.search(r"Queries per second: +(\S+)", report)[1])


def beside_dnsperf(count, rounds):
    names = questions(count)
    with tempfile.TemporaryDirectory() as folder:
        suites = [write_suite(Path(folder, f"{size}.jsonl"), names, size) for size in (100, 1)]
        rates = [
            (dnsperf_rate(names), *(our_rate(suite, count) for suite in suites))
            for _ in range(rounds)
        ]
    peer, hundreds, singles = zip(*rates, strict=True)
    row("DNS on nsd, one zone, 100 queries a case, dnsperf", hundreds, peer, "/s")
    row("  one query a case", singles, peer, "/s")


def loaded_sets(cases):
    """Runs every case. Gives the time, and the cases that each set of targets loads."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.monotonic()
        done = run(Path(folder), cases, targets=COMPILED)
        wall = time.monotonic() - began
        refused = {key for key, r in done.results.items() if r["outcome"] == "refused_setup"}
    targets_of = collections.defaultdict(list)
    for target in COMPILED:
        loaded = tuple(
            n for n, case in enumerate(cases) if (case["test_id"], target) not in refused
        )
        targets_of[loaded].append(target)
    return wall, [(targets, [cases[n] for n in loaded]) for loaded, targets in targets_of.items()]


def isolated_seconds(cases, targets, sample_size, seed):
    """The time that a sample's cases take, scaled up to all."""
    sample = random.Random(seed).sample(cases, min(sample_size, len(cases)))
    record = timed_run(sample, "--isolate", "--jobs", 1, targets=targets)
    return record["timings"]["cases"] * len(cases) / len(sample)


def beside_isolate(count, sample_size, rounds):
    cases = ferret_cases()
    cases = random.Random(1).sample(cases, count) if count < len(cases) else cases
    whole, sets = loaded_sets(cases)
    ours, peer, whole_peer = [], [], []
    for seed in range(rounds):
        ours.append(sum(timed_run(loaded, targets=names)["wall"] for names, loaded in sets))
        peer.append(
            sum(isolated_seconds(loaded, names, sample_size, seed) for names, loaded in sets)
        )
        whole_peer.append(isolated_seconds(cases, COMPILED, sample_size, seed))
    what = f"{len(cases)} of Ferret's cases on eight servers, the zones that each loads"
    row(f"{what}, --isolate --jobs 1", ours, peer, "s", inverse=True)
    row("  refused zones too", [whole] * rounds, whole_peer, "s", inverse=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cases", type=int, default=12673, help="of Ferret's valid set")
parser.add_argument("--sample", type=int, default=30, help="cases to run with --isolate")
parser.add_argument("--queries", type=int, default=200_000)
parser.add_argument("--only-dnsperf", action="store_true", help="leave Ferret's cases out")
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()
beside_dnsperf(options.queries, options.rounds)
if not FERRET.is_dir():
    print(f"Ferret's cases are not in {FERRET}, so that benchmark is left out.")
elif not options.only_dnsperf:
    beside_isolate(options.cases, options.sample, options.rounds)
