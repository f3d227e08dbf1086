"""QUIC: handshakes beside an aioquic client, with as many in flight."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import held, row
from support import ROOT, run

IN_FLIGHT = 32  # a target's default concurrency


def hello(number):
    fields = {"field_name": "other_extensions", "new_value": [[0x0A0A, str(number)]]}
    mutation = {"mutation": "modify_field", "target": "client", "fields": fields}
    return {"test_id": number, "driver": "quic", "tested_party": "server", "mutations": [mutation]}


def our_rate(target, count):
    with tempfile.TemporaryDirectory() as folder:
        done = run(Path(folder), [hello(n) for n in range(count)], "--jobs", 1, targets=[target])
        assert [a.get("handshake_status") for a in done.answers.values()] == ["success"] * count
        return count / done.record["timings"]["cases"]


def aioquic_rate(target, count):
    client = [sys.executable, ROOT / "tests" / "quic" / "aioquic_load.py"]
    with held(target) as (_, port, enter):
        return float(subprocess.check_output([*enter, *client, port, str(count), str(IN_FLIGHT)]))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cases", type=int, default=1500)
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--target", default="ngtcp2", help="the default is the fastest")
options = parser.parse_args()
ours, peer = [], []
for _ in range(options.rounds):
    ours.append(our_rate(options.target, options.cases))
    peer.append(aioquic_rate(options.target, options.cases))
row(f"QUIC handshakes on {options.target}, aioquic", ours, peer, "/s")
