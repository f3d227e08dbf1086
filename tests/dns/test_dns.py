import collections
import random

import pytest
from dns_cases import COMPILED, dns_case, ferret_cases
from old_releases import run_old, software
from suite_checks import assert_documented_findings_hold, assert_isolate_agrees, assert_suite_size
from support import bundled_cases, measured_cases, needs_shared, run

ALL = [*COMPILED, "twisted"]
FERRETS_FOUR = ["bind", "nsd", "knot", "powerdns"]
# NSD goes on after a bad zone, and gdnsd exits.
TWO = ["nsd", "gdnsd"]
PUBLISHED = {
    "duplicate-txt-over-512": {"gdnsd"},
    "label-escaped-letter": {"coredns"},
    "label-escaped-dot": {"yadifa"},
    "key-record-in-zone": {"yadifa"},
    "cut-data-below": {"hickory", "twisted"},
}
WWW = "www 300 IN A 192.0.2.1\n"

# In each, careless renaming would change the answer.
HARD_TO_RENAME = [
    ("www.example.TeSt. 300 IN A 192.0.2.1\n", "WWW.example.tEsT. A"),
    ("test 300 IN CNAME test.test.\n", "test.example.test. A"),
    ("t 300 IN TXT example.test.\n", "t.example.test. TXT"),
    ('t 300 IN TXT ( "a\\" example.test. ;"\nexample.test. )\n', "t.example.test. TXT"),
    ("www.example.\\116est. 300 IN A 192.0.2.1\n", "www.example.test. A"),
    ("a 300 IN CNAME example\\.test.\n", "a.example.test. A"),
    ("$ORIGIN .\nwww.example.test 300 IN A 192.0.2.1\n", "www.example.test. A"),
    ("a 300 IN CNAME \\# 18 036e7331076578616d706c65047465737400\n", "a.example.test. A"),
    ("d 300 IN DNAME .\n", "ns1.example.test.d.example.test. A"),
    (WWW, "www.example.jabt. A"),
    *((f"ja{letter}t 300 IN A 192.0.2.1\n", f"ja{letter}t.example.test. A") for letter in "klm"),
]


def assert_as_recorded(answer, recorded):
    assert answer["outcome"] == recorded["outcome"]
    # The record keeps what was left in a truncated reply, and the driver does not.
    wanted = [{**r, "answer": []} if r["tc"] else r for r in recorded.get("responses", [])]
    assert recorded_fields(answer) == wanted


def recorded_fields(answer):
    fields = "rcode", "aa", "tc", "answer"
    return [{key: reply[key] for key in fields} for reply in answer.get("responses", [])]


def run_measured(folder, targets):
    cases, recorded = measured_cases("dns")
    done = run_old(folder, cases, targets=targets)
    for (test_id, target), answer in done.answers.items():
        if target in recorded[test_id]:
            assert_as_recorded(answer, recorded[test_id][target])
        else:
            assert answer["responses"][0]["faults"] == ["undecodable"]
    return done


def test_the_suite_has_the_papers_counts():
    assert_suite_size("dns", 65, 400)
    clarifications = [case for case in bundled_cases("dns") if case["cites"][0]["rfc"] == 2181]
    assert len({case["tag"].split("_")[0] for case in clarifications}) >= 65
    assert len(clarifications) >= 213


@needs_shared
def test_two_targets_answer_as_recorded(tmp_path):
    run_measured(tmp_path, TWO)


def test_bad_zones_cost_the_others_nothing(tmp_path):
    def records(n):
        return f"www 300 IN A 192.0.2.{n if n % 7 else 256 + n}\n"

    cases = [dns_case(n, records(n), "www.example.test. A") for n in range(200)]
    done = run_old(tmp_path, cases, targets=TWO)
    assert len(done.results) == 400
    for (n, _), result in done.results.items():
        if n % 7:
            answer = result["observation"]["responses"][0]["answer"]
            assert answer == [f"www.example.test. 300 IN A 192.0.2.{n}"]
        else:
            assert result["outcome"] == "refused_setup"
            assert f"192.0.2.{256 + n}" in result["notes"]["log"]


def test_renaming_changes_no_answer(tmp_path):
    cases = [dns_case(n, *parts) for n, parts in enumerate(HARD_TO_RENAME)]
    for origin in "example.uk.", "bar.*.", "x.", ".", "a\\032b.test.":
        cases.append(dns_case(origin, WWW, f"www.{origin.lstrip('.')} A", origin=origin))
    cases += [dns_case(f"same-{n}", WWW, f"www{'w' * n}.example.test. A") for n in range(3)]
    assert_isolate_agrees(tmp_path, cases, ["nsd"])


def test_only_optional_data_is_left_out(tmp_path):
    records = (
        "sub 300 IN NS ns.sub\nsub 300 IN NS ns1\nns.sub 300 IN A 192.0.2.54\n@ 300 IN MX 1 ns1\n"
    )
    asked = "x.sub.example.test. A", "example.test. MX", "x.example.test. A"
    done = run(tmp_path, [dns_case(1, records, *asked)], targets=["nsd"])
    referral, answer, denial = done.answers[1, "nsd"]["responses"]
    assert (referral["form"], len(referral["authority"])) == ("referral", 2)
    assert referral["additional"] == ["ns.sub.example.test. 300 IN A 192.0.2.54"]
    assert (answer["form"], answer["authority"], answer["additional"]) == ("answer", [], [])
    assert answer["all_authority"] == ["example.test. 300 IN NS ns1.example.test."]
    assert answer["all_additional"] == ["ns1.example.test. 300 IN A 192.0.2.53"]
    assert denial["authority"] == [
        "example.test. 300 IN SOA ns1.example.test. hostmaster.example.test. 1 3600 600 86400 300"
    ]


def test_include_reads_nothing_of_the_host(tmp_path):
    included = tmp_path / "included"
    included.write_text(WWW)
    case = dns_case(1, f"$INCLUDE {included}\n", "www.example.test. A")
    result = run(tmp_path, [case], targets=["nsd"]).results[1, "nsd"]
    assert result["outcome"] == "refused_setup" and "no such file" in result["notes"]["log"].lower()


@needs_shared
@pytest.mark.long
def test_all_targets_answer_as_recorded_and_the_right_ones_are_suspect(tmp_path):
    for done in run_measured(tmp_path, ALL), run_old(tmp_path, "dns", targets=ALL, name="suite"):
        assert all(done.suspects(name) >= suspects for name, suspects in PUBLISHED.items())
        assert not any(done.suspects(name) & set(FERRETS_FOUR) for name in PUBLISHED)


@needs_shared
@pytest.mark.long
def test_ordinary_queries_show_only_standing_deviations(tmp_path):
    cases = [case for case in measured_cases("dns")[0] if case["test_id"].startswith("control-")]
    findings = run_old(tmp_path, cases, targets=ALL).findings
    assert all(finding["standing"] for finding in findings)
    assert {software(name) for finding in findings for name in finding["targets"]} == {
        "hickory",
        "twisted",
    }


@pytest.mark.long
def test_the_documented_findings_hold(tmp_path):
    assert_documented_findings_hold(tmp_path, "dns")


@pytest.mark.long
def test_isolate_agrees_on_the_whole_suite(tmp_path):
    assert_isolate_agrees(tmp_path, "dns")


@pytest.mark.long
def test_a_query_that_stops_early_meets_nothing_of_earlier_ones(tmp_path):
    whole = "12340000000100000000000003777777076578616d706c6504746573740000010001"
    sent = [digits for size in range(42, len(whole), 2) for digits in (whole, whole[:size])]
    cases = [dns_case(n, WWW, {"raw": {"hex": digits}}) for n, digits in enumerate(sent)]
    assert_isolate_agrees(tmp_path, cases, ["yadifa"])


@needs_shared
@pytest.mark.long
def test_isolate_agrees_on_a_sample_of_ferret(tmp_path):
    assert_isolate_agrees(tmp_path, random.Random(1).sample(ferret_cases(), 500))


@needs_shared
@pytest.mark.long
def test_ferrets_valid_set_answers_as_recorded_in_few_findings(tmp_path):
    done = run_old(tmp_path, ferret_cases(), targets=ALL)
    cases = ferret_cases("recorded")
    changed = collections.Counter(
        target
        for case in cases
        for target, recorded in case["measured"].items()
        if recorded_fields(done.answers[case["test_id"], target]) != recorded["responses"]
    )
    assert all(changed[target] <= 0.005 * len(cases) for target in FERRETS_FOUR)
    assert len(done.anomalies) > 2000 and len(done.findings) < 100


@needs_shared
@pytest.mark.long
def test_ferrets_invalid_zones_run_to_the_end(tmp_path):
    outcomes = [a["outcome"] for a in run(tmp_path, ferret_cases("invalid")).answers.values()]
    assert len(outcomes) == 900 * len(ALL) and "error" not in outcomes
