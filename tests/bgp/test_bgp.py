"""The BGP driver on real routers."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from bgp.topologies import ROUTERS, bundled, chain, changed_query, changed_target
from old_releases import old_release, run_old
from suite_checks import assert_documented_findings_hold, assert_suite_size
from support import (
    ROOT,
    SHARED,
    bundled_cases,
    measured_cases,
    needs_shared,
    read_lines,
    run,
)

RFCS = {1997, 2545, 4271, 4456, 4760, 5065, 6793, 7313, 7606, 7607, 8092}
UNSETTLED = {"error", "timeout", "flaky", "inconclusive"}
KNOWN_UNSETTLED = {
    ("open-29-octets", "openbgpd"),  # it sends no route to a peer that names no address family
    ("ipv6-to-peer-that-offers-no-family", "openbgpd"),
}


def unsettled(done):
    return {key: line for key, line in done.results.items() if line["outcome"] in UNSETTLED}


def test_the_suite_is_large_and_two_sided():
    assert_suite_size("bgp", 100, 250)
    tagged = [case for case in bundled_cases("bgp") if "tag" in case]
    confederation = [case for case in tagged if case["cites"][0]["rfc"] == 5065]
    assert len(confederation) >= 98
    assert len({case["tag"].partition("_")[0] for case in confederation}) >= 28
    assert {case["cites"][0]["rfc"] for case in tagged} == RFCS


def attribute(value, **keys):
    return {"flags": 192, "type": 240, "value": value, **keys}


BAD_INPUT = [
    ("asPath", {"asPath": "100 (200"}),
    ("asPath", {"asPath": "100\n neighbor 192.0.2.9 remote-as 9"}),
    ("asPath", {"asPath": "100\0"}),
    ("asPath", {"asPath": "4294967296"}),
    ("asPath", {"asPath": "(" + "1 " * 256 + ")"}),
    ("asPath", {"asPath": "1 " * 2049}),
    ("asPath", {"asPath": "100", "originatedByR2": True}),
    ("rival.asPath", {"rival": {"originAS": 400, "asPath": "x"}}),
    ("originAS", {"originAS": -1}),
    ("originAS", {"originAS": "100\nrouter bgp 1"}),
    ("router2.asNumber", {"router2": {"asNumber": 2**32}}),
    ("localPref", {"localPref": 1.5}),
    ("nlri", {"nlri": ["203.0.113.0/33"]}),
    ("nlri", {"nlri": ["198.18.0.1/32"]}),
    ("nlri", {"nlri": [{"hex": "1"}]}),
    ("withdrawn", {"withdrawn": ["203.0.113.1/24"]}),
    ("attributes", {"attributes": [attribute("x" * 256)]}),
    ("attributes", {"attributes": [attribute("", length=256)]}),
    ("moreAttributes", {"moreAttributes": [attribute("x" * 65535, flags=208)]}),
    ("update.marker", {"update": {"marker": "short"}}),
    ("open.identifier", {"open": {"identifier": "1.2.3"}}),
    ("open.capabilities", {"open": {"capabilities": [{"code": 200, "value": "x" * 254}]}}),
    ("messages", {"messages": [{"type": 2, "body": "x" * 65535}]}),
    ("nlri", {"nlri": ["2001:db8::1/64"]}),
    ("nlri", {"nlri": ["2001:2::1/128"]}),
    ("observed", {"observed": "2001:db8::"}),
    ("nextHop", {"nextHop": "192.0.2.1/24"}),
    ("as4Path", {"as4Path": "{"}),
    ("later.from", {"later": [{"from": "rival"}]}),
    ("later.asPath", {"later": [{"asPath": "x"}]}),
    ("open.fourOctetAS", {"open": {"fourOctetAS": True, "capabilities": []}}),
    ("originatedNextHop", {"originatedNextHop": "192.0.2.9"}),
    ("originatedNextHop", {"originatedByR2": True, "originatedNextHop": "192.0.2.9\n exit"}),
    ("reflection.clients", {"reflection": {"clients": ["listener"]}}),
    ("reflection.clients", {"reflection": {"clients": ["r1"]}}),
    ("reflection.clusterId", {"reflection": {"clients": [], "clusterId": "1.1.1.1\n exit"}}),
]


@pytest.mark.parametrize(("key", "keys"), BAD_INPUT, ids=[key for key, _ in BAD_INPUT])
def test_bad_input_names_file_line_and_key(tmp_path, key, keys):
    done = run(tmp_path, [chain("good"), chain("bad", **keys)], targets=["bird"], status=2)
    assert "run.jsonl:2" in done.stderr and key in done.stderr


def test_each_kind_of_case_gets_the_answer_that_the_rfc_wants(tmp_path):
    cases = bundled(
        "confed-segments-reach-member",
        "remaining-sequence-255",
        "originated-to-member",
        "member-higher-local-pref-wins",
        "cluster-prepended-to-client",
        "set-cluster-id",
        "non-client-to-non-client",
        "open-29-octets",
        "identifier-zero",
        "hold-time-2",
        "length-18",
        "length-4096",
        "keepalive-in-open-sent",
        "notification-21-octets",
        "type-5",
        "withdraws-announced-prefix",
        "trailing-bit-set",
        "unknown-transitive",
        "med-length-3",
        "mp-reach-once",
    )
    done = run_old(tmp_path, [*cases, chain("private", removePrivateAS=True)], targets=["bird"])
    assert done.answers.pop(("private", "bird")) == {"outcome": "unsupported"}
    assert {answer["outcome"] for answer in done.answers.values()} == {"answered"}
    assert done.findings == []
    assert done.answers["member-higher-local-pref-wins", "bird"]["paths2"] == [
        "(65001) 100",
        "(65004) 400 500",
    ]


def assert_steadily_accused(folder, router, *test_ids):
    done = run_old(folder, bundled(*test_ids), "--repeat", 4, targets=[router])
    assert not unsettled(done)
    assert all(done.suspects(test_id) == {router} for test_id in test_ids)
    return done


def test_a_wrong_version_is_one_answer_whatever_its_number(tmp_path):
    done = assert_steadily_accused(tmp_path, "bird", "version-3")
    assert done.answers["version-3", "bird"]["errorData"] == "another version"
    assert len(bytes.fromhex(done.results["version-3", "bird"]["notes"]["errorData"])) == 2


@pytest.mark.long
def test_a_hold_time_that_is_too_short_never_runs_out(tmp_path):
    done = assert_steadily_accused(tmp_path, "openbgpd", "hold-time-1", "hold-time-2")
    assert {answer["notification"] for answer in done.answers.values()} == {None}


@pytest.mark.long
def test_a_session_that_can_carry_no_route_is_not_waited_for(tmp_path):
    done = run_old(tmp_path, bundled("open-29-octets"), targets=["openbgpd"])
    assert done.answers["open-29-octets", "openbgpd"] == {"outcome": "inconclusive"}


def test_a_second_path_and_a_rejected_configuration(tmp_path):
    cases = [*bundled("member-peer-named-external"), chain("as-0", originAS=0)]
    done = run_old(tmp_path, cases, targets=["frr", "bird"])
    echoed = done.answers["member-peer-named-external", "frr"]
    assert (echoed["aspath2"], echoed["paths2"]) == ("65152", ["(102) 65152", "65152"])
    assert done.suspects("member-peer-named-external") == {"frr"}
    # FRR runs on after the bad line, and BIRD exits.
    assert {done.answers["as-0", name]["outcome"] for name in ("frr", "bird")} == {"refused_setup"}


def test_a_silent_router_is_not_said_to_have_no_route(tmp_path):
    mute = changed_target(tmp_path, "bird", "r2.conf", "accept; };", "reject; };")
    case = chain("mute", localPref=1, if_offered={"open2": {"capabilities": {"has": {"code": 65}}}})
    done = run(tmp_path, [case], *mute, "--timeout", 1500, targets=["bird"])
    assert done.answers["mute", "bird"]["outcome"] == "timeout"
    assert done.results["mute", "bird"]["notes"]["awaited"] == {"r3-to-r2": "the beacon"}


@pytest.mark.long
def test_a_collision_with_the_drivers_dropped_connection_is_no_answer(tmp_path):
    options = changed_target(tmp_path, "frr", "Containerfile", " gojq ", " gojq python3 ")
    home = options[1]
    shutil.copy(ROOT / "tests" / "bgp" / "colliding_relay.py", home)
    description = json.loads((home / "target.json").read_text())
    description["files"]["relay.py"] = "colliding_relay.py"
    command = ["python3", "relay.py", "{{ports.relay}}", "{{ports.r2}}"]
    description["processes"].append({"command": command, "ready": "listening"})
    description["roles"]["r1-to-r2"]["port"] = "relay"
    (home / "target.json").write_text(json.dumps(description))
    done = run(tmp_path, [chain("plain")], *options, targets=["frr"])
    direct = run_old(tmp_path, [chain("plain")], targets=["frr"], name="direct")
    assert done.answers == direct.answers
    assert done.answers["plain", "frr"]["isRIB3"]


def test_a_query_that_shows_nothing_is_not_believed(tmp_path):
    blind = changed_query(tmp_path, "routes | grep -q 666 || routes")
    done = run(tmp_path, [chain("blind", originAS=666)], *blind, targets=["bird"])
    assert done.answers["blind", "bird"]["outcome"] == "inconclusive"


def test_a_table_that_cannot_be_read_on_request_is_no_answer_and_no_crash(tmp_path):
    counting = "my $count = 0;"
    failing = counting + ' die "no table" if grep /666/, @lines;'
    options = changed_target(tmp_path, "bird", "routes", counting, failing)
    cases = [chain("unread", asPath="100 666"), chain("read")]
    done = run(tmp_path, cases, *options, targets=["bird"])
    assert done.answers["unread", "bird"]["outcome"] == "inconclusive"
    assert "no table" in done.results["unread", "bird"]["notes"]["line"]
    assert done.answers["read", "bird"]["isRIB3"]


def test_a_router_that_dies_is_crashed_with_its_log(tmp_path):
    script = 'routes | grep -q 666 && birdc -s "$0" down && sleep 10; routes'
    cases = [chain("fatal", originAS=666), chain("harmless")]
    done = run(tmp_path, cases, *changed_query(tmp_path, script), targets=["bird"])
    assert done.answers["fatal", "bird"]["outcome"] == "crashed"
    assert "Shutting down" in done.results["fatal", "bird"]["notes"]["log"]
    assert done.answers["harmless", "bird"]["isRIB3"]


@needs_shared
@pytest.mark.parametrize(
    "router", ["bird", *(pytest.param(name, marks=pytest.mark.long) for name in ("frr", "gobgp"))]
)
def test_recorded_answers(tmp_path, router):
    cases, recorded = measured_cases("bgp")
    done = run_old(tmp_path, cases, targets=[router])
    for test_id, answers in recorded.items():
        assert answers[router].items() <= done.answers[test_id, router].items(), test_id


PAPER_SUSPECTS = {
    "confed-id-deep-in-path": {"gobgp"},
    # The paper counts these two as bugs, but RFC 5065 does not say that they are no loop.
    "member-as-in-plain-sequence-at-r2": set(),
    "member-as-in-plain-sequence-at-r3": set(),
    "external-peer-in-same-member-as": {"gobgp"},
    "non-member-with-confed-id-external": {"gobgp"},
    "non-member-with-confed-id-internal": {"gobgp"},
    "member-peer-named-external": {"frr"},
    "between-two-confederations-named-external": {"frr"},
    "replace-private-as-at-confed-border": {"frr"},
}


@pytest.mark.long
def test_the_papers_bugs_have_the_right_suspects(tmp_path):
    done = run_old(tmp_path, bundled(*PAPER_SUSPECTS), "--show", 20, targets=ROUTERS)
    assert {test_id: done.suspects(test_id) for test_id in PAPER_SUSPECTS} == PAPER_SUSPECTS
    assert "peer-type" in done.stdout


@pytest.fixture
def busy_cores():
    spin = [sys.executable, "-c", "while True: pass"]
    spinners = [subprocess.Popen(spin) for _ in os.sched_getaffinity(0)]
    yield
    for spinner in spinners:
        spinner.kill()
        spinner.wait()


def assert_waiting_changes_nothing(folder, cases, routers, wait_ms):
    cases = [c for c in cases if all(c["test_id"] != known for known, _ in KNOWN_UNSETTLED)]
    waiting = [{**case, "test_id": case["test_id"] + "+", "waitMs": wait_ms} for case in cases]
    # With no `expect`, no time goes into confirming findings.
    suite = [{k: v for k, v in c.items() if k not in ("expect", "level")} for c in cases + waiting]
    for router in routers:
        done = run(folder, suite, targets=[router], name=router)
        assert not unsettled(done)
        for test_id in (case["test_id"] for case in cases):
            assert done.answers[test_id, router] == done.answers[test_id + "+", router], test_id


def test_a_real_wait_changes_no_answer(tmp_path, busy_cores):
    routers = [old_release("frr"), "bird"]
    assert_waiting_changes_nothing(tmp_path, bundled_cases("bgp")[::100], routers, 1500)


@pytest.mark.long
@pytest.mark.parametrize("router", ROUTERS)
def test_a_real_wait_changes_no_answer_on_a_larger_sample(tmp_path, busy_cores, router):
    assert_waiting_changes_nothing(tmp_path, bundled_cases("bgp")[::10], [router], 3500)


@pytest.mark.long
def test_a_router_that_delays_its_updates_is_waited_for(tmp_path):
    line = " neighbor {{peer_address}} passive\n"
    delay = line + " neighbor {{peer_address}} advertisement-interval 1\n"
    slow = changed_target(tmp_path, "frr", "r2.conf", line, delay)
    cases = [chain("replaced", announceFirst=True, asPath="100 101")]
    done = run(tmp_path, cases, *slow, targets=["frr"])
    assert done.answers["replaced", "frr"]["paths3"] == ["200 100 101"]


@pytest.mark.long
def test_the_whole_suite_settles_on_every_router(tmp_path):
    assert unsettled(run(tmp_path, "bgp")).keys() <= KNOWN_UNSETTLED


@needs_shared
@pytest.mark.long
def test_the_inputs_of_the_earlier_harness_run_unchanged(tmp_path):
    inputs = SHARED / "data" / "eywa" / "confed.jsonl"
    done = run(tmp_path, inputs)
    assert len(done.results) == len(ROUTERS) * len(read_lines(inputs))
    assert not unsettled(done)


@pytest.mark.long
def test_the_documented_findings_hold(tmp_path):
    assert_documented_findings_hold(tmp_path, "bgp")
