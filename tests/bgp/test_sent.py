"""What the BGP driver sees of R2's messages, and the rules that it holds them to."""

import pytest
from bgp.topologies import ROUTERS, bundled, chain, changed_target
from old_releases import run_old
from support import SHARED, cornercase, needs_shared, read_lines, run


def attribute(flags, kind, value):
    return {"moreAttributes": [{"flags": flags, "type": kind, "value": {"hex": value}}]}


def faults(done, test_id, router):
    return [rule["does"] for rule in done.answers[test_id, router].get("broken", [])]


def test_each_peer_is_seen_to_get_what_the_rfcs_want(tmp_path):
    cases = bundled(
        "large-path-to-old-speaker",
        "large-aggregator-to-old-speaker",
        "ipv6-path-to-old-speaker",
        "ipv6-withdrawal",
        "ipv6-next-hop-32-octets",
        "ipv6-from-peer-that-offers-only-it",
        "second-best-follows-withdrawal",
        "own-route-through-external-peer",
        "route-left-out-of-refresh",
    )
    done = run(tmp_path, cases, targets=["bird"])
    assert {answer["outcome"] for answer in done.answers.values()} == {"answered"}
    assert done.findings == []
    answer = done.answers["ipv6-path-to-old-speaker", "bird"]
    assert {"code": 1, "value": "00020001"} in answer["open2"]["capabilities"]
    assert answer["sent"]["r1"] == {"prefixes": [], "route": None}
    assert answer["sent"]["listener"]["prefixes"] == ["2001:db8:1::/48"]
    old, new = (answer["sent"][peer]["route"] for peer in ("listener", "r3"))
    assert (old["asPath"], old["as4Path"]) == ("200 100 23456", "200 100 70000")
    assert (new["asPath"], new["as4Path"], new["nextHop"]) == ("200 100 70000", None, "2001:db8::2")


def test_a_router_that_runs_alone_is_accused_with_no_expect(tmp_path):
    cases = [
        chain("plain"),
        chain("zero", asPath="100 0"),
        chain("twice", **attribute(192, 32, "000000640000000100000002" * 2)),
        chain("unknown", **attribute(128, 240, "00")),
        chain("withdrawn", **attribute(128, 4, "00")),
        chain("not-known-here", **attribute(192, 35, "00")),
    ]
    done = run(tmp_path, cases, targets=["bird"])
    assert {case["test_id"]: faults(done, case["test_id"], "bird") for case in cases} == {
        "plain": [],
        "zero": ["send an UPDATE with AS 0 in AS_PATH"],
        "twice": ["send an UPDATE with a repeated value in LARGE_COMMUNITY"],
        "unknown": ["drop the route of an UPDATE with an unknown non-transitive attribute"],
        "withdrawn": [],
        "not-known-here": [],
    }
    [rule] = done.answers["twice", "bird"]["broken"]
    assert rule["cites"] == [{"rfc": 8092, "section": "3"}]
    assert all(finding["score"] >= 8 for finding in done.findings)


def test_a_router_that_takes_no_route_from_r1_fails_the_first_control(tmp_path):
    neighbor = "protocol bgp {{name}} from common {\n"
    deaf = neighbor + "  ipv4 { import none; };\n"
    _, folder = changed_target(tmp_path, "bird", "r2.conf", neighbor, deaf)
    done = cornercase("targets", "check", folder, status=3)
    assert "isRIB2" in done.stdout + done.stderr


# For each report, the routers that do what it describes, and those that never offered the feature.
REPORTED = {
    "route-left-out-of-refresh": ({"frr"}, {"gobgp", "openbgpd"}),
    "as-zero-in-path": ({"gobgp", "bird"}, set()),
    "cluster-loop-replaces-route": ({"gobgp"}, set()),
    "own-route-through-internal-peer": ({"frr"}, {"gobgp"}),
    "best-path-is-from-non-client": ({"gobgp"}, set()),
}


@pytest.mark.long
def test_reported_bugs_accuse_their_routers_and_no_other(tmp_path):
    done = run(tmp_path, bundled(*REPORTED), targets=ROUTERS)
    for test_id, (accused, left_out) in REPORTED.items():
        assert done.suspects(test_id) == accused, test_id
        outcomes = {router: done.answers[test_id, router]["outcome"] for router in ROUTERS}
        assert {router for router in ROUTERS if outcomes[router] == "unsupported"} == left_out
    stale = done.answers["best-path-is-from-non-client", "gobgp"]
    assert stale["sent"]["r3"]["prefixes"] == ["203.0.113.0/24"]


@needs_shared
def test_every_reported_input_has_a_bundled_case():
    reported = read_lines(SHARED / "reported" / "cases.jsonl")
    assert {case["test_id"] for case in reported if case["driver"] == "bgp"} <= REPORTED.keys()


@pytest.mark.long
def test_a_table_with_an_empty_segment_is_an_answer(tmp_path):
    done = run_old(tmp_path, bundled("as4-path-before-as-path"), targets=["gobgp"])
    assert done.answers["as4-path-before-as-path", "gobgp"]["outcome"] == "answered"
    assert done.suspects("as4-path-before-as-path") == {"gobgp"}
