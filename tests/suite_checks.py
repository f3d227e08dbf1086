"""Checks that hold for every protocol."""

import collections
import json
import re

from old_releases import run_old
from support import ROOT, bundled_cases, measured_cases, run

ENGINE_KEYS = {
    "test_id",
    "description",
    "tag",
    "cites",
    "expect",
    "level",
    "published",
    "control",
    "topic",
    "former_topic",
    "if_broken",
    "if_offered",
}
REPLAY = re.compile(r"`cornercase replay \S+ (\S+) --target (\S+)`")


def assert_suite_size(driver, least_constraints, least_cases):
    cases = [case for case in bundled_cases(driver) if "tag" in case]
    sides = collections.defaultdict(set)
    for case in cases:
        constraint, _, side = case["tag"].partition("_")
        sides[constraint].add(side)
        assert case["cites"] and case["description"] and "constraint" not in case
    two_sided = [name for name, seen in sides.items() if seen >= {"Positive", "Negative"}]
    inputs = {json.dumps({k: case[k] for k in sorted(case.keys() - ENGINE_KEYS)}) for case in cases}
    assert len(two_sided) >= least_constraints and len(inputs) >= least_cases


def as_recorded(answer, recorded):
    """The answer without the fields that the recording client did not look at."""
    if isinstance(answer, dict) and isinstance(recorded, dict):
        return {key: as_recorded(answer[key], recorded[key]) for key in recorded if key in answer}
    if isinstance(answer, list) and isinstance(recorded, list) and len(answer) == len(recorded):
        return list(map(as_recorded, answer, recorded))
    return answer


def run_measured(folder, driver, targets):
    """Runs the recorded cases, and checks every answer of those targets' old releases."""
    cases, recorded = measured_cases(driver)
    done = run_old(folder, cases, targets=targets)
    expected = {(i, name): recorded[i][name] for i in recorded for name in targets}
    assert {key: as_recorded(done.answers[key], expected[key]) for key in done.answers} == expected
    return done


def assert_isolate_agrees(folder, suite, targets=()):
    shared = run(folder, suite, targets=targets, name="shared")
    alone = run(folder, suite, "--isolate", targets=targets, name="alone", timeout=7200)
    assert shared.answers == alone.answers
    assert [f["id"] for f in shared.findings] == [f["id"] for f in alone.findings]
    assert "flaky" not in {answer["outcome"] for answer in shared.answers.values()}


def documented_findings(driver):
    """The claims of a table in docs/findings.md, as (test_id, target)."""
    page = (ROOT / "docs" / "findings.md").read_text()
    heading = driver.upper().replace("HTTP2", "HTTP/2")
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    rows = [line for line in section.splitlines() if line.startswith("|")][2:]
    assert rows, f"no table for {driver}"
    claims = set()
    for row in rows:
        replay = REPLAY.search(row)
        assert replay, f"no replay command in {row}"
        claims.add(replay.groups())
    return claims


def assert_documented_findings_hold(folder, driver):
    claims = documented_findings(driver)
    # A sweep's cases are named SWEEP/AXIS=VALUE.
    named = {test_id.partition("/")[0] for test_id, _ in claims}
    cases = [case for case in bundled_cases(driver, with_blanks=True) if case["test_id"] in named]
    done = run(folder, cases, targets=sorted({target for _, target in claims}))
    grave = [finding for finding in done.findings if finding["score"] >= 8]
    accused = {(i, name) for f in grave for i in f["test_ids"] for name in f["targets"]}
    assert claims - accused == set()
