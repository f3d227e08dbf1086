"""The second reading."""

import json
import re

import pytest
from llm.fakes import SPEC, completion
from support import read_lines, write_lines

REVIEW = ["review", "cases.jsonl", "--out", "read.jsonl", "--spec", SPEC]
ACCEPT, CLOSED = {"code": 250}, {"outcome": "closed"}
FREE = [{}, CLOSED, {"outcome": "refused_setup"}]


def reading(also_allowed, level):
    def respond(request):
        ids = re.findall(r"^### (\S+)$", request.prompt, re.MULTILINE)
        entry = {"reason": "The text says so.", "also_allowed": also_allowed, "level": level}
        return completion({"cases": [entry | {"id": id} for id in ids]})

    return respond


def noop(id, **keys):
    cites = [{"spec": "postcard", "section": "2.1"}]
    return {"test_id": id, "driver": "smtp", "commands": [f"NOOP {id}"], "cites": cites, **keys}


@pytest.mark.parametrize(
    ("also_allowed", "level", "expect", "level_after", "change"),
    [
        ([], "SHOULD", [ACCEPT], "SHOULD", None),
        ([ACCEPT], "MUST", [ACCEPT], "SHOULD", None),
        ([CLOSED], "MUST", [ACCEPT, CLOSED], "SHOULD", "widened"),
        ([], "MAY", [ACCEPT], "MAY", "lowered"),
        ([], "none", FREE, "MAY", "dropped"),
        ([{"colour": 1}], "SHOULD", FREE, "MAY", "dropped"),
    ],
)
def test_it_can_only_accuse_less(
    cc, serve, tmp_path, also_allowed, level, expect, level_after, change
):
    write_lines(tmp_path / "cases.jsonl", [noop("a", expect=[ACCEPT], level="SHOULD"), noop("b")])
    server = serve(reading(also_allowed, level))
    done = cc(*REVIEW, "--driver", "smtp", *server.options())
    read, without_expect = read_lines(tmp_path / "read.jsonl")
    assert (read.get("expect"), read.get("level")) == (expect, level_after)
    assert without_expect == noop("b")
    assert re.findall(r"^a (\w+): The text", done.stdout, re.MULTILINE) == [change] * bool(change)
    (prompt,) = server.prompts
    assert 'expect: [{"code":250}]' in prompt and "NOOP may carry one word" in prompt
    assert "NOOP b" not in prompt


def test_silence_stays_allowed_where_the_text_settles_nothing(cc, serve, tmp_path):
    silence = {"outcome": "timeout"}
    write_lines(tmp_path / "cases.jsonl", [noop("a", expect=[silence], level="MUST")])
    cc(*REVIEW, "--driver", "smtp", *serve(reading([], "none")).options())
    assert read_lines(tmp_path / "read.jsonl")[0]["expect"] == [*FREE, silence]


def test_a_driver_that_knows_the_answers_overrules_the_model(cc, serve, tmp_path):
    case = {"test_id": 1, "tested_party": "server", "mutations": [], "expected_result": "success"}
    write_lines(tmp_path / "cases.jsonl", [case | {"expect": [{"handshake_status": "failure"}]}])
    server = serve(reading([], "MUST"))
    assert "1 overruled" in cc(*REVIEW, "--driver", "quic", *server.options()).stdout
    assert read_lines(tmp_path / "read.jsonl") == [case]
    assert not server.requests


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        (noop("a"), "cases.jsonl:2: test_id"),
        (noop("b", driver="dns"), "cases.jsonl:2: driver"),
        (noop("b", expect=[{"colour": 1}]), "cases.jsonl:2: expect"),
    ],
)
def test_bad_cases_show_before_any_call(cc, serve, tmp_path, line, shown):
    (tmp_path / "cases.jsonl").write_text(f"{json.dumps(noop('a'))}\n{json.dumps(line)}\n")
    server = serve(reading([], "MUST"))
    assert shown in cc(*REVIEW, "--driver", "smtp", *server.options(), status=2).stderr
    assert not server.requests
