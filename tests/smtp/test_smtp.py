import pytest
from fakes import smtp_case
from old_releases import run_old
from suite_checks import (
    assert_documented_findings_hold,
    assert_isolate_agrees,
    assert_suite_size,
    run_measured,
)
from support import bundled_cases, cornercase, needs_shared, read_lines, run

ALL = ["aiosmtpd", "smtpd", "opensmtpd", "mailpit", "postfix", "exim"]
TWO = ["smtpd", "postfix"]
PUBLISHED = {
    "second-ehlo-after-mail": {"smtpd", "opensmtpd"},
    "mail-no-brackets": {"aiosmtpd", "smtpd", "postfix", "exim"},
    "mail-unqualified": {"aiosmtpd", "smtpd", "opensmtpd", "postfix"},
    "rcpt-postmaster-no-brackets": {"aiosmtpd", "smtpd", "postfix", "exim"},
}


def test_the_suite_has_the_papers_counts():
    assert_suite_size("smtp", 180, 630)


def test_the_published_bugs_are_found_and_marked(tmp_path):
    cases = [case for case in bundled_cases("smtp") if case["test_id"] in PUBLISHED]
    done = run_old(tmp_path, cases, targets=TWO)
    assert {name: done.suspects(name) for name in PUBLISHED} == {
        name: suspects & set(TWO) for name, suspects in PUBLISHED.items()
    }
    assert all(finding["published"] for finding in done.findings)


def test_mail_that_a_tolerated_bdat_line_ends_is_no_smuggling(tmp_path):
    envelope = ["EHLO a.test", "MAIL FROM:<user@example.test>", "RCPT TO:<user@example.test>"]
    then = [{"chunk": "Subject: a\r\n\r\nb\r\n"}, {"line": "BDAT 0 LAST "}]
    case = smtp_case(1, *envelope, then=then, observe=["mail"])
    [answer] = run(tmp_path, [case], targets=["postfix"]).answers.values()
    assert len(answer["mail"]) == 1 and "broken" not in answer


def test_every_limit_search_starts_from_a_value_that_is_taken(tmp_path):
    searches = [case for case in bundled_cases("smtp", with_blanks=True) if "limit_search" in case]
    limits = read_lines(run(tmp_path, searches, targets=TWO).path / "limits.jsonl")
    assert {limit["status"] for limit in limits} == {"found", "above_max"}


def test_isolate_agrees_on_a_sample(tmp_path):
    assert_isolate_agrees(tmp_path, bundled_cases("smtp")[::80], TWO)


@needs_shared
def test_two_targets_answer_as_recorded(tmp_path):
    run_measured(tmp_path, "smtp", TWO)


@needs_shared
@pytest.mark.long
def test_all_targets_answer_as_recorded_and_the_right_ones_are_suspect(tmp_path):
    whole = run_old(tmp_path, "smtp", targets=ALL, name="suite")
    for done in run_measured(tmp_path, "smtp", ALL), whole:
        assert {name: done.suspects(name) for name in PUBLISHED} == PUBLISHED


@pytest.mark.long
def test_isolate_agrees_on_the_whole_suite(tmp_path):
    assert_isolate_agrees(tmp_path, "smtp")


@pytest.mark.long
def test_the_documented_findings_hold(tmp_path):
    assert_documented_findings_hold(tmp_path, "smtp")


@pytest.mark.long
def test_only_servers_that_call_a_quoted_space_a_syntax_error_are_accused(tmp_path):
    cases = [case for case in bundled_cases("smtp") if case["test_id"] == "mail-quoted-space"]
    assert run(tmp_path, cases).suspects("mail-quoted-space") == {"mailpit", "opensmtpd"}


def test_a_missing_build_of_stalwart_is_named():
    done = cornercase("targets", "check", "stalwart@host", env={"PATH": "/nowhere"}, status=3)
    assert "needs the program stalwart, which is not on PATH. Build" in done.stderr
