"""What the driver sends and sees, on real servers."""

import pytest
from fakes import smtp_case
from old_releases import run_old

HELLO = "EHLO client.example.test"
MAIL, RCPT = "MAIL FROM:<sender@example.test>", "RCPT TO:<user@example.test>"
UP_TO_DATA = [HELLO, MAIL, RCPT, "DATA"]
HEADER = "Subject: a\r\n\r\n"
BOTH = ["postfix", "smtpd"]


def lines(*texts):
    return [{"line": text} for text in texts]


def with_mail(test_id, *commands, **keys):
    return smtp_case(test_id, *commands, observe=["mail"], **keys)


CASES = [
    smtp_case("plain", HELLO, "NOOP"),
    smtp_case("two-in-one", HELLO, MAIL + "\r\nRCPT TO:"),
    smtp_case("lines", *UP_TO_DATA, HEADER + ".", observe=["replies", "greeting", "extensions"]),
    smtp_case("pipeline", HELLO, then=[{"pipeline": [MAIL, RCPT, "DATA"]}]),
    smtp_case("pieces", HELLO, then=[{"raw": "NO"}, {"raw": "OP\r"}, {"raw": "\n"}]),
    with_mail(
        "two-messages",
        *[HELLO, MAIL, RCPT, "RCPT TO:<postmaster@example.test>", "DATA", HEADER + "..b\r\n."],
        *["MAIL FROM:<>", RCPT, "DATA", HEADER + "a\r\n."],
    ),
    with_mail("cut-short", *UP_TO_DATA, then=[{"raw": HEADER + "a\r\n"}]),
    with_mail("no-recipient", HELLO, MAIL, "DATA", HEADER + "."),
    with_mail(
        "too-big",
        *UP_TO_DATA,
        [HEADER, {"repeat": "a\r\n", "count": 1000}, "."],
        server_settings={"size_limit": 1000},
    ),
    with_mail(
        "chunks-under-tls",
        HELLO,
        then=[
            {"starttls": "STARTTLS"},
            *lines(HELLO, MAIL, RCPT),
            {"chunk": HEADER + ".\r"},
            {"chunk": "\n", "last": True},
        ],
    ),
]


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    return run_old(tmp_path_factory.mktemp("smtp"), CASES, targets=BOTH).answers


@pytest.mark.parametrize("target", BOTH)
def test_commands_get_a_reply_each_however_they_are_written(answers, target):
    assert answers["plain", target] == {"outcome": "answered", "code": 250}
    two = answers["two-in-one", target]
    assert (two["code"], two["codes"], two["unasked"]) == (501, [250, 250, 501], 0)
    assert answers["pieces", target]["codes"] == [250, 250]


def test_replies_have_all_their_lines_but_no_queue_id(answers):
    seen = answers["lines", "postfix"]
    assert seen["greeting"] == ["220 mail.example.test ESMTP Postfix"]
    assert seen["replies"][0][:2] == ["250-mail.example.test", "250-PIPELINING"]
    assert seen["replies"][-1] == ["250 2.0.0 Ok: queued as *"]
    assert answers["lines", "smtpd"]["extensions"] == ["SIZE", "8BITMIME", "HELP"]


def test_a_step_needs_its_extension(answers):
    assert answers["pipeline", "postfix"]["codes"] == [250, 250, 250, 354]
    assert [mail["body"] for mail in answers["chunks-under-tls", "postfix"]["mail"]] == [".\r\n"]
    for test_id in "pipeline", "chunks-under-tls":
        assert answers[test_id, "smtpd"]["outcome"] == "unsupported"


@pytest.mark.parametrize("target", BOTH)
def test_mail_comes_with_its_envelope_and_only_to_its_own_case(answers, target):
    mail = answers["two-messages", target]["mail"]
    assert [(m["sender"], m["recipients"], m["body"]) for m in mail] == [
        ("sender@example.test", ["postmaster@example.test", "user@example.test"], ".b\r\n"),
        ("", ["user@example.test"], "a\r\n"),
    ]
    assert answers["cut-short", target]["mail"] == []
    assert (answers["too-big", target]["code"], answers["too-big", target]["mail"]) == (552, [])
    assert len(answers["no-recipient", target]["codes"]) == 3


def test_a_header_has_no_time_or_id_of_the_servers(answers):
    header = answers["chunks-under-tls", "postfix"]["mail"][0]["header"]
    assert header.startswith("Return-Path: <sender@example.test>\r\nReceived: from client")
    assert header.endswith("with ESMTPS id *\r\n\tfor <user@example.test>; *\r\nSubject: a\r\n")
