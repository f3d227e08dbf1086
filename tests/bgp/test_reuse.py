"""Routers that keep running from one case to the next."""

import pytest
from bgp.topologies import ROUTERS, bundled, chain, changed_query
from support import bundled_cases, run

# It adds a path that holds the number of the routers' folder, which is new at each start.
NAMING_THE_START = 'routes | sed "/^203/a 203.0.113.0/24 other ${0//[^0-9]/}"'


def starts(done):
    return [
        path
        for answer in done.answers.values()
        for path in answer["paths2"]
        if path != answer["aspath2"]
    ]


def test_cases_of_one_topology_share_routers_even_after_a_reset(tmp_path):
    other = {"router3": {"asNumber": 200}}
    [reset] = bundled("length-18")
    cases = [chain("a"), chain("x", **other), reset, chain("b"), chain("y", **other), chain("c")]
    options = changed_query(tmp_path, NAMING_THE_START)
    shared = run(tmp_path, cases, *options, targets=["bird"])
    a, x, b, y, c = starts(shared)
    assert a == b == c != x == y
    alone = run(tmp_path, cases[:4], *options, "--isolate", targets=["bird"], name="alone")
    assert len(set(starts(alone))) == 3


def test_routers_that_hold_an_earlier_cases_route_are_replaced(tmp_path):
    clinging = 'routes; if [ -e asked ]; then echo "10.0.0.0/8 best 1"; fi; touch asked'
    cases = [chain("a"), chain("b"), chain("c")]
    done = run(tmp_path, cases, *changed_query(tmp_path, clinging), targets=["bird"])
    assert [answer["prefixes2"] for answer in done.answers.values()] == [["203.0.113.0/24"]] * 3


@pytest.mark.long
@pytest.mark.parametrize("router", ROUTERS)
def test_fresh_routers_give_the_same_answers(tmp_path, router):
    # With so wide an `expect`, little time goes into confirming findings.
    cases = [case | {"expect": [{}, {"outcome": "closed"}]} for case in bundled_cases("bgp")]
    shared = run(tmp_path, cases, targets=[router], name="shared")
    alone = run(tmp_path, cases, "--isolate", targets=[router], name="alone", timeout=7200)
    assert shared.answers == alone.answers
