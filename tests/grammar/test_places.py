"""Rules in cases: a user's own places, and the bundled drivers'."""

import json
import os
import shutil

import pytest
from asyncio_harness import expand
from grammar.asking import RFCS, saved, suite
from support import BUILD, cornercase, needs_shared, run, spread, write_lines

SPEC = """\
# Notes

## 1. Commands

```abnf
noop = "NOOP" SP word CRLF
```

## 2. Words

```abnf
word = 2*3%x61-63
```
"""
TEXT = {"axis": "text"}
TAKEN = {"expect": [{"code": 250}], "level": "SHOULD"}
REFUSED = {"expect": [{"code": {"min": 500}}], "level": "MUST"}


def place(test_id="noop", commands=(TEXT,), **grammar):
    defaults = {"rule": "noop", "ending": "\r\n"}
    return {"test_id": test_id, "commands": commands, "grammar": defaults | grammar}


def own_cases(folder, *places):
    cases = suite(folder, "smtp", saved(folder, SPEC, "notes.md"), places=places)
    return {expand(case["commands"][-1]): case for case in cases}


def test_a_case_has_its_sides_keys_and_says_where_it_sits(tmp_path):
    cases = own_cases(tmp_path, place(valid=TAKEN, invalid=REFUSED, examples=["NOOP abc"]))
    assert cases[b"NOOP abc"].items() >= TAKEN.items()
    long = cases[b"NOOP aabc"]
    assert long.items() >= REFUSED.items() and long["tag"] == "word_Negative"
    assert "4 of %x61-63 in word, one too many" in long["description"]
    assert long["cites"] == [{"spec": "notes", "section": "2"}, {"spec": "notes", "section": "1"}]


def test_the_first_exception_that_fits_decides(tmp_path):
    exceptions = [
        {"holds": '"`"', "then": "skip"},
        {"side": "invalid", "is": '"NOOP" 1*SP word *SP', "then": "valid"},
        {"side": "invalid", "holds": 'SP "a"', "then": "free"},
    ]
    first = place("first", valid=TAKEN, invalid=REFUSED, exceptions=exceptions)
    cases = own_cases(tmp_path, first, place(like="first"))
    assert all(case["test_id"].startswith("noop/") for case in cases.values())
    assert not any(b"`" in text for text in cases)
    assert cases[b"NOOP  aa"]["expect"] == TAKEN["expect"]
    assert cases[b"NOOP aaaa"]["expect"] == [{}, {"outcome": "closed"}]
    assert cases[b"NOOPaa"]["expect"] == REFUSED["expect"]


@pytest.mark.parametrize(
    "wrong, message",
    [
        (place(rule="nothing"), 'no rule is named "nothing"'),
        (place(commands=["NOOP"]), "the case has no blank"),
        (place(examples=["NOOP z"]), "does not fit noop"),
        (place(like="other"), "no earlier place"),
        (place(vaild={}), "vaild"),
        (place(exceptions=[{"is": "(", "then": "skip"}]), "its ABNF cannot be read"),
        (place(exceptions=[{"is": "typo", "then": "skip"}]), "typo, which is undefined"),
        (place(invalid={"levle": "MUST"}), "levle"),
        (place(invalid={"expect": [{"code": {"min": "n/a"}}]}), "expect[0].code"),
        (place() | {"comands": []}, "comands"),
        (place("good"), "is used twice"),
    ],
)
def test_a_wrong_place_is_named_by_its_line_and_nothing_is_written(tmp_path, wrong, message):
    places = write_lines(tmp_path / "places.jsonl", [place("good"), wrong])
    options = ["--driver", "smtp", "--places", places, "--out", tmp_path / "out"]
    said = cornercase("grammar", saved(tmp_path, SPEC, "notes.md"), *options, status=2).stderr
    assert f"{places}:2: " in said and message in said and not (tmp_path / "out").exists()


def test_an_input_is_not_written_over(tmp_path):
    spec = saved(tmp_path, SPEC, "notes.md")
    cornercase("grammar", spec, "--driver", "smtp", "--out", spec, status=2)
    assert spec.read_text() == SPEC


def test_only_a_plain_file_is_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    options = ["--places", write_lines(tmp_path / "places", [place()]), "--out", tmp_path / "pipe"]
    cornercase("grammar", saved(tmp_path, SPEC, "notes.md"), "--driver", "smtp", *options, status=2)
    assert (tmp_path / "pipe").is_fifo()


def test_a_users_driver_has_its_places_beside_it(tmp_path):
    shutil.copy(BUILD / "drivers" / "smtp.so", tmp_path)
    (tmp_path / "smtp.places.json").write_text(json.dumps([place()], indent=1))
    cases = suite(tmp_path, "smtp", saved(tmp_path, SPEC, "notes.md"), "--driver-path", tmp_path)
    assert ["NOOP aa"] in [case["commands"] for case in cases]


def test_a_real_server_is_accused_only_where_a_side_expects_otherwise(tmp_path):
    exceptions = [{"is": '"NOOP" SP 4ALPHA', "then": REFUSED}, {"holds": "CR / LF", "then": "skip"}]
    cases = own_cases(tmp_path, place(valid=TAKEN, invalid="free", exceptions=exceptions))
    done = run(tmp_path, list(cases.values()), targets=["aiosmtpd"])
    [finding] = [found for found in done.findings if found["harm"] == "takes invalid"]
    assert finding["test_ids"] == [cases[b"NOOP aaaa"]["test_id"]]


@needs_shared
@pytest.mark.parametrize(
    "driver, rfc, text, expect",
    [
        ("smtp", 5321, "EHLO cli`nt.example.test", [{"code": {"min": 400, "max": 599}}]),
        ("smtp", 5321, "EHLO client..example.test", [{}]),
        ("http", 9110, "example.test:8/", [{"status_code": 400}]),
        ("http", 9110, " example.test:80", [{}]),
        ("quic", 9114, "x-nAme", [{"status_code": None}]),
        ("quic", 9114, "x-nzme", [{"status_code": 200}]),
        ("http-stream", 9112, "0:2", []),
        ("http2", 9110, "x-nZme", []),
    ],
)
def test_the_bundled_places_expect_what_the_rfc_asks(tmp_path, driver, rfc, text, expect):
    def sent(case):
        if driver == "smtp":
            return [expand(case["commands"][-1])]
        if driver == "http-stream":
            return case["stream"]
        if driver == "http2":
            pairs = case["frames"][0].get("request", {}).get("fields", [])
        else:
            pairs = case.get("request", case)["headers"]
        return [expand(part) for pair in pairs for part in pair]

    cases = suite(tmp_path, driver, rfc, *RFCS)
    wanted = text if driver == "http-stream" else text.encode()
    assert next(case for case in cases if wanted in sent(case)).get("expect", [])[:1] == expect
    assert len({case["test_id"] for case in cases}) == len(cases) > 1000
    assert all(case["cites"] and "; that is " in case["description"] for case in cases)


@pytest.mark.long
@needs_shared
def test_a_bundled_suite_runs_and_finds_a_character_that_no_domain_has(tmp_path):
    cases = [c for c in suite(tmp_path, "smtp", 5321, *RFCS) if "ehlo-name" in c["test_id"]]
    done = run(tmp_path, spread(cases, 60), targets=["aiosmtpd"])
    taken = [found for found in done.findings if found["harm"] == "takes invalid"]
    accused = {test_id for found in taken for test_id in found["test_ids"]}
    assert accused and accused <= {case["test_id"] for case in cases if case["level"] == "MUST"}
