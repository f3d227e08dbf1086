"""A run folder may have been edited, or come from anyone."""

import json
import shutil

import pytest
from fakes import fake_on_host, ordinary_cases, smtp_case, start, wait_until
from support import cornercase, read_lines, run, run_arguments


@pytest.fixture
def options(tmp_path):
    return fake_on_host(tmp_path, "plain")


def resume(folder, status=0):
    return cornercase("run", "--resume", "--out", folder, status=status)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("shard", ["1/1", "1/2"])
def test_cases_that_were_edited_in_place_are_neither_resumed_nor_merged(tmp_path, options, shard):
    done = run(tmp_path, ordinary_cases(4), *options, "--shard", shard)
    results = (done.path / "results.jsonl").read_text()
    edit(done.path / "cases.jsonl", "NOOP 2", "QUIT 2")
    merged = cornercase("merge", done.path, "--out", tmp_path / "merged", status=2)
    for said in (resume(done.path, status=2).stderr, merged.stderr):
        assert "cases.jsonl: cut off or changed" in said
    assert (done.path / "results.jsonl").read_text() == results


def test_other_line_endings_are_no_edit(tmp_path, options):
    done = run(tmp_path, ordinary_cases(4), *options)
    cases = done.path / "cases.jsonl"
    cases.write_bytes(cases.read_bytes().replace(b"\n", b"\r\n"))
    assert "4 answered" in resume(done.path).stdout


def test_every_resumed_case_is_validated_even_with_no_digest_to_check(tmp_path, options):
    done = run(tmp_path, ordinary_cases(4), *options)
    record = {key: value for key, value in done.record.items() if key != "suite_digest"}
    (done.path / "run.json").write_text(json.dumps({**record, "status": "interrupted"}))
    (done.path / "results.jsonl").write_text("")
    edit(done.path / "cases.jsonl", '["NOOP 3"]', "3")
    assert "cases.jsonl:4: commands" in resume(done.path, status=2).stderr


def test_uneventful_stretches_are_passed_over_unless_their_results_changed(tmp_path, options):
    gate = tmp_path / "gate"
    cases = ordinary_cases(2050)  # results are written in batches of 2,048
    for number in (100, 300):
        cases[number]["expect"] = [{"code": 500}]
    cases.append(smtp_case("last", f"WAIT-FOR {gate}"))
    engine = start(run_arguments(tmp_path, cases, *options, "--timeout", 100000))
    killed, stretches = tmp_path / "run", tmp_path / "run/stretches.jsonl"
    wait_until(lambda: stretches.exists() and stretches.read_text().count("}") == 2)
    wait_until(lambda: (killed / "results.jsonl").read_text().count("\n") > 400)
    engine.kill()
    engine.communicate()
    gate.touch()
    shutil.copytree(killed, tmp_path / "whole")

    def resumed(change):
        shutil.rmtree(killed)
        shutil.copytree(tmp_path / "whole", killed)
        change()
        cornercase("run", "--resume", "--out", killed, *options)
        assert not stretches.exists()
        assert [r["test_id"] for r in read_lines(killed / "results.jsonl")] == [
            case["test_id"] for case in cases
        ]
        counts = json.loads((killed / "run.json").read_text())["counts"]
        return counts["outcomes"]["answered"], counts["anomalies"]

    assert resumed(lambda: None) == resumed(stretches.unlink) == (2051, 2)
    # Only a stretch that is passed over takes its counts from the file.
    assert resumed(lambda: edit(stretches, '"answered":199', '"answered":198')) == (2050, 2)
    closed = ['150,"target":"plain","outcome":"' + word for word in ("answered", "closed")]
    assert (
        resumed(lambda: edit(killed / "results.jsonl", ":" + closed[0], ":" + closed[1]))[0] == 2050
    )


def test_nothing_is_written_through_a_link(tmp_path, options):
    done = run(tmp_path, ordinary_cases(2), *options)
    outside = tmp_path / "outside"
    shutil.copytree(done.path, outside)
    for path in outside.iterdir():
        with open(path, "a") as file:
            file.write("\n\n")
    before = {path: path.read_bytes() for path in outside.iterdir()}
    for path in before:
        (done.path / path.name).unlink()
        (done.path / path.name).symlink_to(path)
        (done.path / f"{path.name}.new").symlink_to(path)
    (done.path / "drafts").symlink_to(outside)
    assert "results.jsonl is a symbolic link" in resume(done.path, status=2).stderr
    (done.path / "results.jsonl").unlink()
    resume(done.path)
    said = cornercase("report", done.path, status=2).stderr
    assert "drafts is a symbolic link" in said
    assert {path: path.read_bytes() for path in outside.iterdir()} == before
