"""A bundled suite gives the same findings every time, on a machine that is busy.

SOAK_RUNS is the number of runs, and SOAK_TARGETS names targets in place of the default set.
"""

import contextlib
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from support import ROOT, run

RUNS = int(os.environ.get("SOAK_RUNS", 20))
TARGETS = os.environ.get("SOAK_TARGETS", "").split()
SUITES = sorted(folder.parent.name for folder in ROOT.glob("drivers/*/suite"))


def idle_processors():
    def idle_seconds():
        return float(Path("/proc/uptime").read_text().split()[1])

    before = idle_seconds()
    time.sleep(1)
    return round(idle_seconds() - before)


@contextlib.contextmanager
def busy_machine():
    """Adds a busy loop for each processor that other work leaves idle."""
    until_orphaned = ["sh", "-c", "while kill -0 $PPID; do :; done"]
    loops = [subprocess.Popen(until_orphaned) for _ in range(idle_processors())]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def differing(first, second):
    keys = sorted(first.keys() | second.keys(), key=str)
    return [(k, first.get(k), second.get(k)) for k in keys if first.get(k) != second.get(k)]


def findings_by_id(done):
    """Without `groups`: a server that answers at random may stand by in another's finding."""
    return {finding["id"]: finding | {"groups": None} for finding in done.findings}


@pytest.mark.long
@pytest.mark.parametrize("suite", SUITES)
def test_every_run_gives_the_same_findings(tmp_path, suite):
    first, unequal = None, []
    for number in range(1, RUNS + 1):
        began = time.monotonic()
        with busy_machine():
            done = run(tmp_path, suite, targets=TARGETS, name=f"run-{number}", timeout=7200)
        first = first or done
        findings = differing(findings_by_id(first), findings_by_id(done))
        answers = differing(first.answers, done.answers)
        print(
            f"{suite} run {number}: {time.monotonic() - began:.0f} s at load",
            f"{os.getloadavg()[0]:.0f}, {len(done.results)} results ({len(answers)} differ),",
            f"{len(done.findings)} findings ({len(findings)} differ)",
            *(f"\n  {key}: {was} became {now}" for key, was, now in answers[:10]),
            flush=True,
        )
        if findings:
            unequal.append(done.path)
        elif done is not first and not answers:
            shutil.rmtree(done.path)
    assert first.findings, "nothing was compared"
    assert unequal == [], f"these differ from {first.path}"
