"""Hostile text outside the page, and run folders that are cut off or foreign."""

import random
from xml.etree import ElementTree

import pytest
import support
from report.aids import MARKUP, copy_of, edit_record, markdown_tokens, report
from support import cornercase


def is_printable(text):
    return text.replace("\n", "").replace("\t", "").isprintable()


def test_the_terminal_gets_no_escapes(hostile_run):
    assert MARKUP in hostile_run.stdout
    assert is_printable(hostile_run.stdout)


def test_the_xml_keeps_text(hostile_run):
    failures = ElementTree.parse(hostile_run.path / "junit.xml").iter("failure")
    [failure] = [each for each in failures if "replies 250" in each.get("message")]
    assert MARKUP.partition("; ")[0] in failure.get("message") and MARKUP in failure.text
    assert is_printable((hostile_run.path / "junit.xml").read_text())


def test_the_markdown_keeps_text(hostile_run):
    drafts = {path.name: path.read_text() for path in (hostile_run.path / "drafts").iterdir()}
    assert all(map(is_printable, drafts.values()))
    # The others are the driver's own faults, which link to their real RFC.
    [found] = [each for each in hostile_run.findings if "replies 250" in each["title"]]
    draft = drafts[f"{found['id']}-hostile.md"]
    blocks = markdown_tokens(draft)
    inline = [child for token in blocks for child in token.children or []]
    assert {token.type for token in inline} == {
        "text",
        "strong_open",
        "strong_close",
        "code_inline",
    }
    assert not [token for token in blocks if token.type == "html_block"]
    headings = [blocks[i + 1] for i, token in enumerate(blocks) if token.type == "heading_open"]
    title, *others = ["".join(child.content for child in line.children) for line in headings]
    assert title.startswith(MARKUP) and title.endswith("(title by a model)")
    assert others == ["What happens", "The rule", "A model's explanation", "Reproduction"]


def assert_refused(real_run, run, message):
    for words in [["report", run.path], ["diff", real_run.path, run.path]]:
        assert message in cornercase(*words, status=2).stderr


@pytest.mark.parametrize("name", ["cases", "results", "anomalies", "findings"])
def test_a_file_that_is_cut_off(real_run, tmp_path, name):
    run = copy_of(real_run, tmp_path)
    path = run.path / f"{name}.jsonl"
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines)[:-20])
    assert_refused(real_run, run, f"{name}.jsonl:{len(lines)}: cut off")
    path.write_bytes(b"".join(lines[:-1]))
    assert_refused(real_run, run, f"{name}.jsonl: cut off or changed: it has {len(lines) - 1}")
    path.unlink()
    assert_refused(real_run, run, f"{name}.jsonl: No such file")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"program": "another"}, "not a record of a cornercase run"),
        ({"format": 99}, "newer cornercase"),
        ({"status": "running"}, "cut off, or is still going"),
        ({"status": "interrupted"}, "stopped early"),
    ],
)
def test_a_foreign_or_unfinished_record(real_run, tmp_path, keys, message):
    run = copy_of(real_run, tmp_path)
    edit_record(run, **keys)
    assert_refused(real_run, run, message)


def test_a_folder_that_is_no_run(real_run, tmp_path):
    assert_refused(real_run, support.Run(tmp_path), "not a run folder")


@pytest.mark.parametrize(
    ("key", "value"),
    [("id", "../../F1"), ("targets", ["../x"]), ("score", "high"), ("groups", [1]), ("lead", {})],
)
def test_a_finding_that_was_tampered_with(real_run, tmp_path, key, value):
    run = copy_of(real_run, tmp_path)
    run.findings[1][key] = value
    support.write_lines(run.path / "findings.jsonl", run.findings)
    assert_refused(real_run, run, f"findings.jsonl:2: {key}")


def test_a_link_in_the_folder_is_not_written_through(real_run, tmp_path):
    run, precious = copy_of(real_run, tmp_path), tmp_path / "precious"
    precious.write_text("mine")
    (run.path / "drafts").mkdir(exist_ok=True)
    finding = run.findings[0]
    for name in ["report.html", "junit.xml", f"drafts/{finding['id']}-{finding['targets'][0]}.md"]:
        (run.path / name).unlink(missing_ok=True)
        (run.path / name).symlink_to(precious)
        (run.path / f"{name}.new").symlink_to(precious)
    report(run)
    assert precious.read_text() == "mine"


def scramble(value, chance):
    """Gives about one value in twenty-five another type, or an extreme size."""
    if chance.random() < 0.04:
        return chance.choice([None, True, -1, 2**63 - 1, 1.5, "", "\0", [], [[]], {}, {"": {}}])
    if isinstance(value, dict):
        return {key: scramble(member, chance) for key, member in value.items()}
    return [scramble(item, chance) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("name", ["findings", "exchanges", "cases", "results", "analysis"])
def test_scrambled_values_crash_nothing(hostile_run, tmp_path, name):
    run, chance = copy_of(hostile_run, tmp_path), random.Random(name)
    baseline, path = tmp_path / "baseline.json", run.path / f"{name}.jsonl"
    report(run, "--write-baseline", baseline)
    lines = support.read_lines(path)
    for _ in range(25):
        support.write_lines(path, [scramble(line, chance) for line in lines])
        done = report(run, "--baseline", baseline, status=None)
        assert done.returncode in (0, 1, 2), path.read_text() + done.stderr
