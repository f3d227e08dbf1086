"""Analysis judges each suspect."""

import json
import re

import pytest
from llm.fakes import completion, judged
from support import read_lines, write_lines


def verdict(targets, word, confidence):
    comment = f"Of {' and '.join(targets)}."
    return {"targets": targets, "verdict": word, "confidence": confidence, "comment": comment}


def answering(by_id):
    entries = [{"id": id, "verdicts": verdicts} for id, verdicts in by_id.items()]
    return lambda _: completion({"anomalies": entries})


def change_lines(path, change):
    lines = read_lines(path)
    change(lines)
    write_lines(path, lines)


def listed(done):
    return re.findall(
        r"^model +(\d+) +engine +\S+ +(\S*?) *case (\S+) +(.*)$", done.stdout, re.MULTILINE
    )


def test_each_suspect_is_printed_beside_its_own_finding(cc, serve, made_run):
    cases = [{"test_id": id, "tag": "C1_Negative"} for id in "abc"]
    run = made_run(cases, findings=[["a", "c"], ["a"], ["b"]])
    change_lines(run / "findings.jsonl", lambda lines: lines[1].update(targets=["postfix"]))
    replies = {
        "a": [verdict(["exim"], "bug", 8), verdict(["postfix", "nobody"], "bug", 10)],
        "b": [verdict(["exim"], "bug", 9), verdict(["postfix"], "allowed", 0)],
        "c": [verdict(["exim"], "bug", 8)],
    }
    done = cc("analyze", run, "--all", *serve(answering(replies)).options())
    assert listed(done) == [
        ("10", "F1", "a", "postfix"),
        ("9", "F2", "b", "exim"),
        ("8", "F0", "a", "exim"),
    ]
    funnel = json.loads((run / "funnel.json").read_text())
    assert (funnel["at_threshold"], funnel["triaged"], funnel["bugs"]) == (3, 1, 3)
    first = read_lines(run / "analysis.jsonl")[0]
    assert (first["finding"], first["suspects"], first["confidence"]) == ("F1", ["postfix"], 10)

    cc("report", run, "F1", "--offline")
    (draft,) = run.glob("**/*F1*.md")
    assert "Of postfix" in draft.read_text() and "Of exim" not in draft.read_text()


def test_two_bugs_in_one_finding_are_both_listed(cc, serve, made_run):
    run = made_run([{"test_id": "a"}])
    change_lines(run / "findings.jsonl", lambda lines: lines[0].update(targets=["exim", "postfix"]))
    server = serve(answering({"a": [verdict(["exim"], "bug", 8), verdict(["postfix"], "bug", 9)]}))
    done = cc("analyze", run, *server.options())
    assert listed(done) == [("9", "F0", "a", "postfix"), ("8", "F0", "a", "exim")]


def test_an_unknown_verdict_is_asked_for_again(cc, serve, made_run):
    words = iter(["Allowed", "allowed"])
    server = serve(lambda request: answering({"a": [verdict(["exim"], next(words), 9)]})(request))
    assert not listed(cc("analyze", made_run([{"test_id": "a"}]), *server.options()))
    assert len(server.requests) == 2


@pytest.mark.parametrize("kind", ["take it", "another fault"])
def test_only_the_finding_of_a_rule_that_the_driver_saw_broken_stands(cc, serve, made_run, kind):
    stream = {"test_id": "a", "driver": "http-stream"}
    run = made_run([stream])

    def convict(lines):
        broken = [{"rfc": 9112, "section": "3.2", "level": "MUST", "does": "take it"}]
        lines[0].update(score=9, kind=kind)
        lines[0]["groups"][0]["observation"] = {"broken": broken}

    change_lines(run / "findings.jsonl", convict)
    server = serve(answering({"a": [verdict(["exim", "postfix"], "allowed", 1)]}))
    bugs = listed(cc("analyze", run, "--driver", "http-stream", *server.options()))
    standing = [(score, suspects.split(" saw")[0]) for score, _, _, suspects in bugs]
    assert standing == ([("9", "exim  (the driver")] if kind == "take it" else [])


def test_the_model_sees_logs_and_the_suspects_set_up_filled_in(cc, serve, made_run):
    run = made_run([{"test_id": "a"}])
    change_lines(run / "findings.jsonl", lambda lines: lines[0].update(targets=["postfix"]))
    crash = {"outcome": "crashed", "notes": {"log": "panic: out of stamps"}}
    change_lines(run / "results.jsonl", lambda lines: lines[1].update(crash))
    change_lines(run / "run.json", lambda lines: lines[0]["counts"].update(outcomes={"crashed": 1}))
    server = serve(lambda request: completion(judged(request.prompt)))
    cc("analyze", run, *server.options())
    (prompt,) = server.prompts
    assert 'The log of postfix: "panic: out of stamps"' in prompt
    assert re.findall(r'<set-up of="(\w+)"', prompt) == ["postfix"]
    assert "myhostname" in prompt and "{{" not in prompt
