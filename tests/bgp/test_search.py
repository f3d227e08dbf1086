"""The BGP driver's own mutations."""

import json

from bgp.topologies import chain
from support import cornercase


def test_mutants_change_attributes_and_capabilities_and_keep_the_topology(tmp_path):
    med = {"flags": 128, "type": 4, "value": {"hex": "00000007"}}
    seed = chain("seed", moreAttributes=[med], waitMs=100)
    (tmp_path / "seed.jsonl").write_text(json.dumps(seed))
    printed = cornercase("explore", tmp_path / "seed.jsonl", "--print", 400, "--seed", 1).stdout
    mutants = [json.loads(line) for line in printed.splitlines()]
    assert all(m["router2"] == seed["router2"] and "waitMs" not in m for m in mutants)
    attributes = [item for m in mutants for item in m.get("moreAttributes", [])]
    assert len({item["type"] for item in attributes}) > 10
    assert {144, 160, 192} & {item["flags"] for item in attributes if item["type"] == 4}
    assert any("length" in item for item in attributes)
    assert any(m.get("open", {}).get("moreCapabilities") for m in mutants)
    assert any("listener" in m for m in mutants)
