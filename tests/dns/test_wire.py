"""What the driver sends, what it refuses to send, and how it reads broken replies."""

import shutil
from pathlib import Path

import pytest
from dns_cases import dns_case
from fakes import fake_target
from support import run

FAULTS = {
    "sound": [],
    "loop": ["undecodable"],
    "cut": ["undecodable"],
    "cut-with-tc": [],
    "stub": ["undecodable"],
    "long-data": ["undecodable"],
    "short-data": ["undecodable"],
    "long-name": ["undecodable"],
    "trailing": ["trailing_bytes"],
    "wrong-id": ["wrong_id"],
    "wrong-question": ["question_changed"],
    "wrong-flags": ["opcode_changed", "qr_clear", "rd_changed", "z_set"],
    "oversize": ["oversize"],
    "duplicate": ["repeated_record"],
    "ttls": ["ttl_top_bit", "unequal_ttls"],
}
ECHO = "04 6563686f"
HEADER = "0000 0001 0000 0000 0000"
ENCODINGS = [
    ({"name": "echo", "type": "aaaa"}, f"{HEADER} {ECHO} 00 001c 0001"),
    (
        {"name": "echo.A\\.\\000\\255.", "type": "TYPE65535", "class": "CH"},
        f"{HEADER} {ECHO} 04 412e00ff 00 ffff 0003",
    ),
    (
        {"name": ["echo.", {"hex": "0080"}], "type": 0, "class": "*", "transport": "tcp"},
        f"{HEADER} {ECHO} 02 0080 00 0000 00ff",
    ),
    (
        {"name": "echo.", "type": "ANY", "opcode": 15, "flags": ["rd", "z", "cd"]},
        f"7950 0001 0000 0000 0000 {ECHO} 00 00ff 0001",
    ),
    (
        {"name": "echo.", "type": "A", "edns": 1232, "edns_version": 1, "dnssec_ok": True},
        f"0000 0001 0000 0000 0001 {ECHO} 00 0001 0001 00 0029 04d0 0001 8000 0000",
    ),
    (
        {"raw": {"hex": "beef" + "00" * 10 + "046563686f0000010001ff"}},
        f"beef {'00' * 10} {ECHO} 00 0001 0001 ff",
    ),
]


def query(label, **keys):
    return {"name": f"{label}.example.test.", "type": "A", **keys}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wire")
    roles = {"server": {"port": "main", "probe": ["stream", "datagram"]}}
    options = fake_target(folder, "faulty", driver="dns", roles=roles)
    server = Path(__file__).with_name("faulty_server.py")
    shutil.copy(server, folder / "targets" / "faulty" / "fake_server.py")
    cases = [
        *(dns_case(label, "", query(label)) for label in FAULTS),
        *(dns_case(f"tcp-{label}", "", query(label, transport="tcp")) for label in FAULTS),
        *(dns_case(index, "", sent) for index, (sent, _) in enumerate(ENCODINGS)),
        dns_case("room", "", query("oversize", edns=1232)),
        dns_case("service", "", query("service")),
        dns_case("ports", "", query("ports")),
        dns_case("twice", "", query("twice"), query("sound")),
        dns_case("stray", "", query("stray")),
        dns_case("silent", "", query("sound"), query("silent"), query("sound")),
        dns_case("hang-up", "", query("hang-up", transport="tcp")),
    ]
    return {
        test_id: answer for (test_id, _), answer in run(folder, cases, *options).answers.items()
    }


@pytest.mark.parametrize("index", range(len(ENCODINGS)))
def test_a_query_reaches_the_wire_as_described(answers, index):
    echoed = answers[index]["responses"][0]["answer"][0].split()[-1]
    sent, wanted = ENCODINGS[index]
    # The driver chooses the id, except in a raw message.
    assert bytes.fromhex(echoed)[0 if "raw" in sent else 2 :] == bytes.fromhex(wanted)


@pytest.mark.parametrize("label", FAULTS)
def test_a_broken_reply_is_an_observation(answers, label):
    assert answers[label]["outcome"] == answers[f"tcp-{label}"]["outcome"] == "answered"
    assert answers[label]["responses"][0]["faults"] == FAULTS[label]
    over_tcp = [fault for fault in FAULTS[label] if fault != "oversize"]
    assert answers[f"tcp-{label}"]["responses"][0]["faults"] == over_tcp


def test_records_are_kept_as_sent(answers):
    record = "{}.example.test. {} IN A 192.0.2.{}".format
    records = {label: answers[label]["responses"][0].get("answer") for label in FAULTS}
    assert records["duplicate"] == [record("duplicate", 300, 1)] * 2
    assert records["ttls"] == [record("ttls", 2**31, 1), record("ttls", 300, 2)]
    assert records["cut"] == [record("cut", 300, 1)]


def test_service_parameters_may_be_far_longer_as_text(answers):
    [record] = answers["service"]["responses"][0]["answer"]
    assert record.endswith(" SVCB 1 . mandatory=" + ",".join(["no-default-alpn"] * 200))


def test_well_known_services_are_not_named_from_the_hosts_files(answers):
    [record] = answers["ports"]["responses"][0]["answer"]
    assert record.endswith(r" WKS 192.0.2.1 \# 5 0600000040")


def test_edns_makes_room(answers):
    assert answers["room"]["responses"][0]["faults"] == []


def test_a_second_reply_is_not_taken_for_the_next(answers):
    assert [reply["rcode"] for reply in answers["twice"]["responses"]] == ["NXDOMAIN", "NOERROR"]


def test_a_reply_with_the_right_id_beats_one_gone_astray(answers):
    assert [(r["rcode"], r["faults"]) for r in answers["stray"]["responses"]] == [("NOERROR", [])]


def test_silence_and_a_close_end_the_case(answers):
    assert (answers["silent"]["outcome"], len(answers["silent"]["responses"])) == ("timeout", 1)
    assert answers["hang-up"]["outcome"] == "closed"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"name": "a" * 64}, "name: has a label of more than 63"),
        ({"name": "a." * 126 + "bb"}, "name: has more than 255"),
        ({"name": "a..b"}, "name: has an empty label"),
        ({"name": ""}, "name: is empty"),
        ({"name": "a\\256"}, "name: has a backslash"),
        ({"name": "a\\"}, "name: has a backslash"),
        ({"type": "BOGUS"}, "type: must be"),
        ({"type": "TYPE65536"}, "type: must be"),
        ({"type": 65536}, "type: "),
        ({"class": "CLASS"}, "class: must be"),
        ({"dnssec_ok": True}, "edns: is needed"),
        ({"raw": "x"}, "name: cannot stand beside raw"),
    ],
)
def test_what_cannot_be_encoded_is_refused_with_its_place(tmp_path, keys, message):
    cases = [dns_case(1, "", query("a")), dns_case(2, "", query("a"), query("b", **keys))]
    done = run(tmp_path, cases, targets=["nsd"], status=2)
    assert "run.jsonl:2" in done.stderr and f"queries[1].{message}" in done.stderr
