"""Planted flaws: each is seen, and only the server that has it is accused."""

import pytest
from fakes import fake_on_host, smtp_case
from support import ROOT, bundled_cases, run

HELLO = "EHLO client.example.test"
UP_TO_DATA = [HELLO, "MAIL FROM:<user@example.test>", "RCPT TO:<user@example.test>", "DATA"]


def servers(folder, *flaws):
    """One for each flaw, named after it, and "sound"."""
    script = str(ROOT / "tests/smtp/faulty_server.py")
    arguments = ["{{ports.main}}", "{{ports.mailbox}}", "{{size_limit}}"]
    options = []
    for name in ("sound", *flaws):
        options += fake_on_host(
            folder,
            name,
            processes=[{"command": ["python3", "-S", script, *arguments, name]}],
            roles={"server": {"port": "main", "probe": "stream"}, "mailbox": {"port": "mailbox"}},
            case_settings={"size_limit": 1000000},
        )[2:]
    return ["--target-path", folder / "targets", *options]


def message(test_id, body, **keys):
    text = ["Subject: a\r\n\r\n", body, "."]
    return smtp_case(test_id, *UP_TO_DATA, text, **{"observe": ["mail"], **keys})


def faults(answer):
    return [rule["does"] for rule in answer.get("broken", [])]


REPORTED = {
    "mail-quoted-space": ("no-spaces", "refuses a sender with a quoted local part"),
    "status-help": ("colon-in-help", "puts no space after the enhanced status code of a 214"),
    "size-one-reply-to-many-lines": ("repeats-552", "sends several replies to one message"),
    "delivered-plain": ("bare-return-path", "writes a Return-Path without angle brackets"),
}


def test_the_reported_bugs_accuse_their_servers_alone(tmp_path):
    cases = [case for case in bundled_cases("smtp") if case["test_id"] in REPORTED]
    flaws = [flaw for flaw, _ in REPORTED.values()]
    done = run(tmp_path, cases, *servers(tmp_path, "policy", *flaws))
    found = {finding["test_ids"][0]: finding for finding in done.findings}
    assert len(done.findings) == len(REPORTED)
    for test_id, (flaw, words) in REPORTED.items():
        assert found[test_id]["targets"] == [flaw] and words in found[test_id]["title"]
    assert found["mail-quoted-space"]["harm"] == "refuses valid"


def test_mail_is_judged_with_no_expect(tmp_path):
    smuggled = "a\r\n.\n" + "\r\n".join(UP_TO_DATA[1:]) + "\r\nSubject: b\r\n\r\nb\r\n"
    cases = [
        message("dots", "..a\r\n"),
        message("early-end", smuggled),
        message("too-big", {"repeat": "a\r\n", "count": 400}, server_settings={"size_limit": 999}),
    ]
    flaws = ["keeps-dots", "ends-at-lf", "delivers-refused", "repeats-552", "late"]
    done = run(tmp_path, cases, *servers(tmp_path, *flaws))
    not_sent = ["deliver a message that it refused, or that was never sent as one"]
    assert {key: faults(answer) for key, answer in done.answers.items() if faults(answer)} == {
        ("dots", "keeps-dots"): [
            "deliver a line that starts with a dot with the wrong number of dots"
        ],
        ("early-end", "ends-at-lf"): not_sent,
        ("too-big", "delivers-refused"): not_sent,
        ("too-big", "repeats-552"): ["send more than one reply to a message"],
    }
    assert done.answers["too-big", "repeats-552"]["unasked"] == 2
    assert done.answers["dots", "late"]["mail"] == done.answers["dots", "sound"]["mail"] != []


def test_a_server_that_cannot_reach_the_mailbox_is_not_accused(tmp_path):
    cases = [message(1, "a\r\n", expect=[{"code": 250}])]
    path = servers(tmp_path, "no-route")[:2]
    done = run(tmp_path, cases, *path, "--timeout", 300, targets=["no-route"])
    [result] = done.results.values()
    assert result["outcome"] == "inconclusive" and "did not deliver" in result["notes"]["reason"]
    assert done.findings == []


REPLIES = {
    b"250-2.0.0 a\r\n250 2.0.0 b\r\n": None,
    b"250 2.0.0 \ta\r\n": None,
    b"250 2.0.0 " + b"a" * 500 + b"\r\n": None,
    b"250 2.0.0 " + b"a" * 501 + b"\r\n": "more than 512 bytes",
    b"650 a\r\n": "a 650 reply, whose first digit",
    b"250:2.0.0 a\r\n": "no space between",
    b"251-2.0.0 a\r\n250 2.0.0 b\r\n": "different codes",
    b"250 2.0.0 a\n": "with a bare LF",
    b"250 2.0.0 a\rb\r\n": "a bare CR",
    b"250 2.0.0 \x1b\r\n": "a control character",
    b"250 2.0.0 \xe9\r\n": "outside ASCII",
    b"250-a\r\n250 2.0.0 b\r\n": "a 250 reply without the enhanced",
    b"550 5.1000.1 a\r\n": "a 550 reply without the enhanced",
    b"450 5.0.0 a\r\n": "of another class",
    b"250-2.1.0 a\r\n250 2.0.0 b\r\n": "different enhanced",
    b"250 2.0.0 a\r\n250 2.0.0 b\r\n": "more than one reply to a command",
}


def test_the_form_of_every_reply_is_judged(tmp_path):
    cases = [smtp_case(n, HELLO, f"SAY {text.hex()}", "NOOP") for n, text in enumerate(REPLIES)]
    cases.append(smtp_case("not-offered", "HELO a.test", "SAY " + b"250 a\r\n".hex()))
    done = run(tmp_path, cases, *servers(tmp_path))
    for number, words in enumerate(REPLIES.values()):
        found = faults(done.answers[number, "sound"])
        assert [words in does for does in found] == ([True] if words else []), (words, found)
    assert done.answers["not-offered", "sound"] == {"outcome": "answered", "code": 250}


def test_the_first_control_fails_on_a_server_that_refuses_everything(tmp_path):
    done = run(tmp_path, [smtp_case(1, "NOOP")], *servers(tmp_path, "refuses-all"), status=3)
    assert [target["name"] for target in done.record["targets"] if "error" in target] == [
        "refuses-all"
    ]


@pytest.mark.parametrize("step", [{}, {"line": "a", "raw": "b"}, {"line": "a", "last": True}])
def test_a_step_of_no_single_kind_is_refused(tmp_path, step):
    done = run(tmp_path, [smtp_case(1, then=[step])], status=2)
    assert "run.jsonl:1: then: " in done.stderr
