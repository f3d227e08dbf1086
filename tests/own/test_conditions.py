"""Conditions in `expect`, `if_offered` and `server_settings`, on a protocol of the test's own."""

import json
import sys

import pytest
from own.describing import describe
from support import cornercase, run, write_lines

TEXTS = {"type": "array", "items": {"type": "string"}}
DRIVER = {
    "based_on": "exec",
    "name": "menu",
    "summary": "Menus",
    "case_schema": {"type": "object", "properties": {"ask": {"type": "string"}}},
    "observation_schema": {
        "type": "object",
        "properties": {
            "limit": {"type": "integer", "description": "The limit."},
            "offers": {**TEXTS, "description": "The list of offers.", "compared": False},
            "text": {"type": "string", "description": "The greeting.", "compared": False},
            "dessert": {"type": "string", "description": "The dessert.", "compared": False},
            "more": {"type": "object", "description": "Anything."},
        },
    },
    "controls": [{"ask": "", "expect": [{}]}],
}
HARNESS = """
import json, sys
for line in sys.stdin:
    answer = {"limit": int(sys.argv[1]), "offers": sys.argv[2:], "text": "hello " + sys.argv[2]}
    answer.update({"dessert": "cake"} if "cake" in sys.argv else {})
    print(json.dumps({"test_id": json.loads(line)["test_id"], **answer}), flush=True)
"""


@pytest.fixture
def options(tmp_path):
    (tmp_path / "menu.driver.json").write_text(json.dumps(DRIVER))
    words = ["--driver-path", tmp_path, "--driver", "menu"]
    for name, limit, offers, keys in [
        ("full", "{{limit}}", ["soup", "cake"], {"case_settings": {"limit": 7}}),
        ("plain", "7", ["soup"], {}),
    ]:
        command = [sys.executable, "-S", "-c", HARNESS, limit, *offers]
        processes = [{"command": command, "role": "harness"}]
        words += describe(tmp_path, name, driver="menu", kind="host", processes=processes, **keys)
    return words


def test_a_field_that_is_only_judged_accuses_and_is_worded(tmp_path, options):
    rules = {
        "free": None,
        "has": {"offers": {"has": "cake"}},
        "lacks": {"offers": {"lacks": "cake"}},
        "kept": {
            "text": {"matches": "^[a-z]{1,20} [a-z]{1,20}(-[0-9]{12})?$"},
            "offers": {"every": {"lacks": " "}},
        },
    }
    cases = [
        {"test_id": id, "ask": id, "description": f"It is asked {id}.", "topic": id}
        | ({"expect": [rule], "level": "MUST"} if rule else {})
        for id, rule in rules.items()
    ]
    done = run(tmp_path, cases, *options)
    assert [done.suspects(id) for id in rules] == [set(), {"plain"}, {"full"}, set()]
    assert sorted(found["title"].split(" when ")[0] for found in done.findings) == [
        'full puts "cake" in the list of offers',
        'plain leaves "cake" out of the list of offers',
    ]


def test_the_right_answer_shows_the_judged_field_that_a_wrong_one_lacks(tmp_path, options):
    case = {"test_id": 1, "expect": [{"dessert": "cake"}]}
    [found] = run(tmp_path, [case], *options).findings
    shown = {group["allowed"]: group["observation"].get("dessert") for group in found["groups"]}
    assert shown == {True: "cake", False: None}


def test_a_rule_binds_only_a_target_that_offered(tmp_path, options):
    case = {"test_id": 1, "if_offered": {"offers": {"has": "cake"}}, "expect": [{"limit": 8}]}
    done = run(tmp_path, [case], *options)
    assert done.suspects(1) == {"full"}
    assert done.results[1, "plain"]["outcome"] == "unsupported"


@pytest.mark.parametrize("mode", [[], ["--isolate"]])
def test_each_case_gets_the_settings_that_it_asks_for(tmp_path, options, mode):
    limits = [None, 1, 2, None, 1]
    cases = [
        {"test_id": n} | ({"server_settings": {"limit": limit}} if limit else {})
        for n, limit in enumerate(limits)
    ]
    done = run(tmp_path, cases, *options, *mode)
    assert [done.answers[n, "full"]["limit"] for n in range(5)] == [7, 1, 2, 7, 1]
    outcomes = [done.answers[n, "plain"]["outcome"] for n in range(3)]
    assert outcomes == ["answered", "unsupported", "unsupported"]
    assert '"limit"' in done.results[1, "plain"]["notes"]["reason"]


def test_a_draft_starts_the_server_with_the_cases_settings(tmp_path, options):
    case = {"test_id": 1, "server_settings": {"limit": 123}, "expect": [{"limit": 8}]}
    done = run(tmp_path, [case], *options)
    cornercase("report", done.path, "--offline")
    [draft] = (done.path / "drafts").iterdir()
    assert " 123 soup cake" in draft.read_text()


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"expect": [{"limit": {"has": 1}}]}, "limit: has: this field is neither"),
        ({"expect": [{"offers": {"has": 1}}]}, "offers: has: must be a string"),
        ({"expect": [{"text": {"every": "a"}}]}, "text: every: this field is no list"),
        ({"expect": [{"text": {"matches": "("}}]}, "no POSIX extended regular expression"),
        ({"expect": [{"text": {"matches": "((a{999}){999}){999}"}}]}, "past the limit"),
        ({"expect": [{"text": {"matches": "a" + "+" * 30}}]}, "past the limit"),
        (
            {"expect": [{"text": {"matches": "((a{30}[])]){30}[[:alpha:])]){30}"}}]},
            "past the limit",
        ),
        ({"expect": [{"more": {"a": [{"matches": "("}]}}]}, "no POSIX extended regular expression"),
        ({"expect": [{"text": {"matches": "(a*)*\\1"}}]}, "cannot refer back"),
        ({"expect": [{"limit": {"any": []}}]}, "not empty"),
        ({"if_offered": {"offer": {"has": "a"}}}, "if_offered.offer: the driver observes no"),
        ({"server_settings": {"limit": "1\nroot /"}}, "server_settings.limit: must be a whole"),
    ],
)
def test_a_bad_condition_is_refused_with_its_place(tmp_path, options, keys, message):
    suite = write_lines(tmp_path / "bad.jsonl", [{"test_id": 1}, {"test_id": 2, **keys}])
    done = cornercase("run", suite, "--out", tmp_path / "run", *options, status=2)
    assert "bad.jsonl:2" in done.stderr and message in done.stderr
