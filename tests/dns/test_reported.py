"""The cases that follow public bug reports accuse the servers that have the fault, and no other."""

import pytest
from dns_cases import COMPILED, dns_case
from support import SHARED, bundled_cases, needs_shared, read_lines, run

SUSPECTS = {
    "wildcard-mx-address": {"coredns@1.8"},
    "cname-query-through-dname": {"twisted"},
    "tsig-before-opt": {"powerdns", "yadifa"},
    "nsec3-referral-for-soa": {"yadifa"},
}


def bundled_rows():
    return [case for case in bundled_cases("dns") if case["test_id"] in SUSPECTS]


def test_a_right_server_passes_and_one_without_the_feature_is_not_judged(tmp_path):
    mx = "mx.example.test. 300 IN A 192.0.2.25"
    by_old_name = dns_case("old-name", f"m 300 IN MX 1 mx\n{mx}\n", "m.example.test. MX")
    by_old_name["expect"] = [{"responses": [{"additional": [mx]}]}]
    done = run(tmp_path, [*bundled_rows(), by_old_name], targets=["nsd", "gdnsd@bookworm"])
    assert [(f["targets"], f["test_ids"]) for f in done.findings] == [
        (["gdnsd@bookworm"], ["old-name"])
    ]
    outcomes = {key: answer["outcome"] for key, answer in done.answers.items()}
    assert {outcomes[name, "nsd"] for name in SUSPECTS} == {"answered"}
    for name in "wildcard-mx-address", "tsig-before-opt", "nsec3-referral-for-soa":
        assert outcomes[name, "gdnsd@bookworm"] == "unsupported"


@pytest.mark.long
def test_the_right_servers_are_accused(tmp_path):
    done = run(tmp_path, bundled_rows(), targets=[*COMPILED, "twisted", "coredns@1.8"])
    assert {name: done.suspects(name) for name in SUSPECTS} == SUSPECTS


@needs_shared
@pytest.mark.long
def test_the_inputs_as_first_written_accuse_no_right_server(tmp_path):
    cases = [c for c in read_lines(SHARED / "reported" / "cases.jsonl") if c["driver"] == "dns"]
    done = run(tmp_path, cases, targets=["bind", "nsd", "knot", "powerdns"])
    assert not any(done.suspects(name) & {"bind", "nsd", "knot"} for name in SUSPECTS)
    assert done.answers["nsec3-referral-for-soa", "powerdns"]["outcome"] == "unsupported"
