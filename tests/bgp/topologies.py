"""Cases and changed targets for the BGP tests."""

import json
import shutil

from support import ROOT, bundled_cases

ROUTERS = ["frr", "gobgp", "bird", "openbgpd"]


def chain(test_id, **keys):
    routers = {"router2": {"asNumber": 200}, "router3": {"asNumber": 300}}
    return {"test_id": test_id, "driver": "bgp", "originAS": 100, **routers, **keys}


def bundled(*test_ids):
    by_id = {case["test_id"]: case for case in bundled_cases("bgp")}
    return [by_id[test_id] for test_id in test_ids]


def changed_target(folder, name, file, old, new):
    """The options that run a copy of a target, with one change."""
    copy = shutil.copytree(ROOT / "containers" / name, folder / "targets" / name)
    text = (copy / file).read_text()
    assert old in text
    (copy / file).write_text(text.replace(old, new))
    return "--target-path", copy


def changed_query(folder, script):
    """One pair of BIRDs at a time, whose tables are read by commands, R2's by this script.
    In it `routes` prints the real table, and $0 is the router's socket."""
    options = changed_target(folder, "bird", "target.json", '"routes_on_request": true, ', "")
    path = options[1] / "target.json"
    description = json.loads(path.read_text()) | {"parallel": 1}
    description["processes"] = [each for each in description["processes"] if "role" not in each]
    routes = 'routes() { echo | perl routes "$0"; }; '
    description["commands"] = {
        "routes-r2": ["bash", "-c", routes + script, "{{dir}}/r2.sock"],
        "routes-r3": ["bash", "-c", routes + "routes", "{{dir}}/r3.sock"],
    }
    path.write_text(json.dumps(description))
    return options
