"""Builders of QUIC cases, and the answers that tests often expect."""

import json
import shutil
from pathlib import Path

import pytest
from support import BUILD, ROOT, bundled_cases

needs_driver = pytest.mark.skipif(
    not (BUILD / "drivers" / "quic.so").exists(), reason="nghttp3 is missing or too old"
)

TWO = ["nginx-quic", "aioquic"]
SUCCESS = {"outcome": "answered", "handshake_status": "success", "close_code": None}
SILENCE = {"outcome": "timeout", "handshake_status": "failure", "close_code": None}
GET = [[":method", "GET"], [":scheme", "https"], [":authority", "example.test"]]


def refusal(code):
    return {"outcome": "answered", "handshake_status": "failure", "close_code": code}


def case(name, tested="server", keys=None, **fields):
    side = "client" if tested == "server" else "server"
    mutations = [
        {"mutation": "modify_field", "target": side, "fields": {"field_name": k, "new_value": v}}
        for k, v in fields.items()
    ]
    head = {"test_id": name, "driver": "quic", "tested_party": tested}
    return {**head, "mutations": mutations, **(keys or {})}


def request(name, path, *fields, **keys):
    return case(name, keys={"request": {"headers": [*GET, [":path", path], *fields], **keys}})


def bundled(*names):
    cases = {item["test_id"]: item for item in bundled_cases("quic")}
    return [cases[name] for name in names]


def repeat(count):
    return {"repeat": "a", "count": count}


def answers_of(done, target):
    return {name: answer for (name, giver), answer in done.answers.items() if giver == target}


def faulty_target(folder, *arguments):
    """Describes faulty_server.py as the target `faulty`, and returns its folder."""
    folder = shutil.copytree(ROOT / "containers" / "aioquic", folder / "targets" / "faulty")
    shutil.copy(Path(__file__).with_name("faulty_server.py"), folder)
    description = json.loads((folder / "target.json").read_text())
    description["files"] = {"faulty_server.py": "faulty_server.py"}
    command = ["python3", "faulty_server.py", "{{ports.quic}}", *arguments]
    description["processes"] = [{"command": command}]
    description["log"] = {"gives_up": "cannot go on"}
    description["features"] = ["server", "http3"]
    (folder / "target.json").write_text(json.dumps(description))
    return folder
