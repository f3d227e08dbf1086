"""A server's own CI: baselines, junit.xml and diff, on a small server with planted bugs."""

import json
import re
from xml.etree import ElementTree

import pytest
import support
from fakes import fake_on_host, fake_target, smtp_case
from report.aids import copy_of, finding_on, report
from support import cornercase


def case(verb, section):
    cites = [{"rfc": 5321, "section": section}]
    return smtp_case(verb.lower(), verb, cites=cites, expect=[{"code": 250}], level="MUST")


# VRFY and EXPN share a section, so that the same fault in both is one finding.
SUITE = [case("NOOP", "1"), case("RSET", "2"), case("VRFY", "3"), case("EXPN", "3")]
OLD_BUG = "VRFY=500"


def run_server(folder, *bugs, suite=SUITE, options=(), status=0):
    target = fake_target(folder, "mine", *bugs, version=["echo", str(len(bugs))])
    return support.run(folder, suite, *target, *options, status=status)


@pytest.fixture(scope="module")
def accepted(tmp_path_factory):
    """A run with one old bug, and the baseline that accepts it."""
    folder = tmp_path_factory.mktemp("accepted")
    baseline = folder / "baseline.json"
    run = run_server(
        folder, OLD_BUG, options=["--write-baseline", baseline, "--reason", "On purpose"]
    )
    return run, baseline


@pytest.fixture(scope="module")
def regressed(tmp_path_factory, accepted):
    folder = tmp_path_factory.mktemp("regressed")
    return run_server(folder, OLD_BUG, "RSET=502", options=["--baseline", accepted[1]], status=1)


@pytest.fixture(scope="module")
def mended(tmp_path_factory, accepted):
    return run_server(tmp_path_factory.mktemp("mended"), options=["--baseline", accepted[1]])


def changes(output):
    return re.findall(r"^(new|fixed|changed|not tested) +(F\w+)", output, re.MULTILINE)


def junit_tests(run):
    """Each test's element, or "passed", by the first word of its name; checks the totals too."""
    root = ElementTree.parse(run.path / "junit.xml").getroot()
    for suite in [root, *root]:
        for total, tag in [("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")]:
            assert int(suite.get(total)) == len(suite.findall(f".//{tag}"))
    return {
        re.match(r"F\w+|[^:]+", test.get("name"))[0]: test[0].tag if len(test) else "passed"
        for test in root.iter("testcase")
    }


def test_the_baseline_gives_a_reason_and_the_facts(accepted):
    run, baseline = accepted
    [entry] = json.loads(baseline.read_text())
    assert entry["id"] == run.findings[0]["id"]
    assert entry["reason"] == "On purpose"
    assert (entry["answers"], entry["test_ids"]) == ({"mine": "code 500"}, ["vrfy"])
    assert junit_tests(run) == {
        entry["id"]: "failure",
        "RFC 5321 1": "passed",
        "RFC 5321 2": "passed",
    }


def test_a_planted_regression_fails(regressed):
    new, old = finding_on(regressed, "rset")["id"], finding_on(regressed, "vrfy")["id"]
    assert changes(regressed.stdout) == [("new", new)]
    assert junit_tests(regressed) == {new: "failure", old: "skipped", "RFC 5321 1": "passed"}


def test_a_fix_is_reported_as_fixed(accepted, mended):
    old = accepted[0].findings[0]["id"]
    assert changes(mended.stdout) == [("fixed", old)]
    assert "mine now gives code 250" in mended.stdout
    assert junit_tests(mended)[old] == "passed"


def test_ids_outlast_unrelated_cases(accepted, tmp_path):
    suite = [case("HELP", "4"), *reversed(SUITE)]
    run = run_server(tmp_path, OLD_BUG, suite=suite, options=["--baseline", accepted[1]])
    assert "0 new, 0 fixed, 0 changed, 0 not tested, 1 unchanged" in run.stdout


def test_a_regression_cannot_hide_in_an_accepted_finding(accepted, tmp_path):
    run = run_server(tmp_path, OLD_BUG, "EXPN=500", options=["--baseline", accepted[1]], status=1)
    assert changes(run.stdout) == [("new", accepted[0].findings[0]["id"])]
    assert "now also on expn" in run.stdout
    assert changes(cornercase("diff", run.path, accepted[0].path).stdout)[0][0] == "changed"


def test_a_case_that_did_not_run_is_not_fixed(accepted, tmp_path):
    kept = tmp_path / "kept.json"
    kept.write_text(accepted[1].read_text())
    options = ["--baseline", kept, "--write-baseline", kept]
    run = run_server(tmp_path, suite=SUITE[:2], options=options)
    assert "0 fixed, 0 changed, 1 not tested" in run.stdout
    assert kept.read_text() == accepted[1].read_text()


def test_rewriting_keeps_reasons_and_drops_what_is_fixed(accepted, regressed, mended, tmp_path):
    baseline = tmp_path / "baseline.json"
    baseline.write_text(accepted[1].read_text())
    run = copy_of(regressed, tmp_path / "regressed")
    report(run, "--write-baseline", baseline, "--reason", "Later")
    reasons = {entry["lead"]: entry["reason"] for entry in json.loads(baseline.read_text())}
    assert reasons == {"vrfy": "On purpose", "rset": "Later"}
    report(run, "--baseline", baseline)
    report(run, "--baseline", baseline, "--fail-on", "any", status=1)
    report(copy_of(mended, tmp_path / "mended"), "--write-baseline", baseline)
    assert json.loads(baseline.read_text()) == []


def test_diff(accepted, regressed):
    before, added = accepted[0].path, finding_on(regressed, "rset")["id"]
    output = cornercase("diff", before, regressed.path).stdout
    assert changes(output) == [("new", added)]
    assert "mine: 1, then 2" in output
    cornercase("diff", before, regressed.path, "--fail-on", "new", status=1)
    output = cornercase("diff", regressed.path, before, "--fail-on", "new").stdout
    assert changes(output) == [("fixed", added)]


def run_versions(folder, older_bugs, newer_bugs, *options, suite=SUITE, status=0):
    fake_target(folder, "older", *older_bugs)
    newer = fake_target(folder, "newer", *newer_bugs)
    return support.run(folder, suite, "--target", "older", *newer, *options, status=status)


def test_two_versions_as_two_targets_and_one_of_them_fixed(tmp_path):
    suite, baseline = [*SUITE, smtp_case("no-expect", "HELP")], tmp_path / "baseline.json"
    older = [OLD_BUG, "HELP=502"]
    both = run_versions(
        tmp_path / "both", older, [OLD_BUG], "--write-baseline", baseline, suite=suite
    )
    assert finding_on(both, "vrfy")["targets"] == ["older", "newer"]
    assert junit_tests(both)[finding_on(both, "no-expect")["id"]] == "failure"
    one = run_versions(tmp_path / "one", older, [], "--baseline", baseline, suite=suite)
    assert finding_on(one, "vrfy")["targets"] == ["older"]
    assert "0 new, 0 fixed, 2 changed" in one.stdout
    assert "newer now gives code 250" in one.stdout


def test_a_second_suspect_cannot_hide_in_an_accepted_finding(tmp_path):
    baseline = tmp_path / "baseline.json"
    one = run_versions(tmp_path / "one", [], [OLD_BUG], "--write-baseline", baseline)
    both = run_versions(tmp_path / "both", [OLD_BUG], [OLD_BUG], "--baseline", baseline, status=1)
    assert changes(both.stdout) == [("new", one.findings[0]["id"])]
    assert "now also names older" in both.stdout
    assert "no longer names older" in cornercase("diff", both.path, one.path).stdout


def test_an_id_outlasts_a_case_that_tells_its_suspects_apart(tmp_path):
    bugs = [OLD_BUG, "EXPN=500"], [OLD_BUG]
    [joint] = run_versions(tmp_path / "joint", *bugs, suite=SUITE[:3]).findings
    apart = run_versions(tmp_path / "apart", *bugs).findings
    assert joint["targets"] == ["older", "newer"]
    assert [(f["targets"], f["test_ids"], f["id"] == joint["id"]) for f in apart] == [
        (["older"], ["vrfy", "expn"], False),
        (["newer"], ["vrfy"], True),
    ]


def test_a_published_bug_marks_only_the_target_that_it_names(tmp_path):
    suite = [{**SUITE[2], "published": "Newer, or a folder, says 500"}]
    run = run_versions(tmp_path, ["VRFY=502"], [OLD_BUG], suite=suite)
    marked = {found["targets"][0]: "published" in found for found in run.findings}
    assert marked == {"older": False, "newer": True}


def test_a_topic_joins_sections_and_parts_one(tmp_path):
    suite = [{**each, "topic": "simple commands"} for each in SUITE[:3]] + SUITE[3:]
    run = run_server(tmp_path, "NOOP=500", OLD_BUG, "EXPN=500", suite=suite)
    assert [found["test_ids"] for found in run.findings] == [["noop", "vrfy"], ["expn"]]


def test_a_target_left_out_is_an_error_and_fixes_nothing(accepted, tmp_path):
    run = run_server(tmp_path, "RCPT=550", options=["--baseline", accepted[1]], status=3)
    assert junit_tests(run) == {"All cases are run": "error"}
    assert "0 fixed" in run.stdout


def test_a_baseline_as_editors_save_it(accepted, tmp_path):
    run, saved = copy_of(accepted[0], tmp_path), tmp_path / "saved.json"
    saved.write_bytes(b"\xef\xbb\xbf" + accepted[1].read_bytes().strip().replace(b"\n", b"\r\n"))
    assert "1 unchanged" in report(run, "--baseline", saved).stdout
    saved.write_text(json.dumps([{"id": run.findings[0]["id"], "reason": "Only the id"}]))
    assert "1 unchanged" in report(run, "--baseline", saved).stdout
    saved.write_text("")
    assert "1 new" in report(run, "--baseline", saved, status=1).stdout


@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[\n{"id": "F1"}]', ":2: reason"),
        ('[{"id": "F1",\n"reason": " "}]', ":2: reason"),
        ('[{"id": "F1", "reason": "a",\n"reson": "b"}]', ":2: reson"),
        (
            '[{"id": "F1", "reason": "a"},\n{"id": "F1", "reason": "b"}]',
            ":2: id: F1 is listed twice",
        ),
        ('[{"id": "F1", "reason": "a"}', ":1: the file ends"),
    ],
)
def test_a_bad_baseline_is_refused_before_the_run(tmp_path, option, text, message):
    baseline = tmp_path / "baseline.json"
    baseline.write_text(text)
    run = support.run(tmp_path, SUITE, option, baseline, status=2)
    assert f"{baseline}{message}" in run.stderr
    assert not run.path.exists()
    assert baseline.read_text() == text


def test_no_baseline_is_written_when_no_case_ran(tmp_path):
    baseline = tmp_path / "baseline.json"
    dead = fake_on_host(tmp_path, "dead", processes=[{"command": ["false"]}])
    done = support.run(tmp_path, SUITE, *dead, "--write-baseline", baseline, status=3)
    assert "no case ran" in done.stdout and not baseline.exists()
