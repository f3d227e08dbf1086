"""What the driver sends, what it refuses to send, and how it reads broken replies."""

from pathlib import Path

import pytest
from dns_cases import dns_case
from fakes import fake_target
from support import read_lines, run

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
    (
        {
            "name": "echo.",
            "type": "A",
            "edns": 512,
            "edns_flags": 64,
            "edns_options": [{"code": 100}, {"code": 3, "data": "a"}],
            "answer": ["a. 1 CH MX 2 b.", 'a. 0 IN TXT "x y" z'],
            "authority": ["a. 0 ANY ANY", r"a. 0 IN TYPE9 \# 2 0a 0B"],
            "additional": [{"name": ".", "type": 250, "class": 255, "data": {"hex": "ff"}}],
        },
        f"0000 0001 0002 0002 0002 {ECHO} 00 0001 0001"
        "016100 000f 0003 00000001 0005 0002 016200  016100 0010 0001 00000000 0006 03782079 017a"
        "016100 00ff 00ff 00000000 0000  016100 0009 0001 00000000 0002 0a0b"
        "00 0029 0200 0000 0040 0009 0064 0000 0003 0001 61  00 00fa 00ff 00000000 0001 ff",
    ),
    (
        {"questions": [{"name": "echo.", "type": "A"}, {"name": ".", "type": "NS"}]},
        f"0000 0002 0000 0000 0000 {ECHO} 00 0001 0001 00 0002 0001",
    ),
]


def query(label, **keys):
    return {"name": f"{label}.example.test.", "type": "A", **keys}


EDNS = {"edns": 1232}
# A query, and the RFC and section of each rule that its reply breaks.
RULES = {
    "sound": (query("sound"), []),
    "loop": (query("loop"), ["1035 4.1"]),
    "stub": (query("stub"), ["1035 4.1"]),
    "odd-data": (query("odd-data", type="HTTPS"), []),
    "oversize": (query("oversize", type=65280), ["1035 4.2.1"]),
    "wrong-flags": (query("wrong-flags"), ["1035 4.1.1"] * 4),
    "ttls": (query("ttls"), ["2181 5.2"]),
    "no-question": (query("no-question", **EDNS), ["6891 7"]),
    "bare-denial": (query("bare-denial"), ["1035 7.3", "2308 3"]),
    "bare-refusal": (query("bare-refusal"), []),
    "no-opt": (query("sound", **EDNS), ["6891 6.1.1"]),
    "no-edns": (query("no-edns", **EDNS), []),
    "no-opt-with-tc": (query("cut-with-tc", **EDNS), []),
    "edns": (query("edns", **EDNS), []),
    "unasked-opt": (query("edns"), ["6891 7"]),
    "copied-flag": (query("edns", **EDNS, edns_flags=64), ["8906 3.2.4"]),
    "version": (query("edns", **EDNS, edns_version=1), ["6891 6.1.3"]),
    "takes-two": (query("edns", **EDNS, additional=[". 0 CLASS512 OPT"]), ["6891 6.1.1"]),
    "two-opts": (query("two-opts", **EDNS), ["6891 6.1.1"]),
    "cut-option": (query("cut-option", **EDNS), ["6891 6.1.1"]),
    "squeezed": (query("squeezed", type="SRV"), ["3597 4"]),
    "other-name": (query("other-name"), ["1034 4.3.2"]),
    "empty": (query("empty"), ["2308 3"]),
    "unsound-query": (query("loop", additional=[{"name": ".", "type": "A", "data": "x"}]), []),
}


def over_tcp(label, **keys):
    return query(label, transport="tcp", **keys)


def faulty_target(folder, refuses_all=False, **overrides):
    roles = {"server": {"port": "main", "probe": ["stream", "datagram"]}}
    options = fake_target(folder, "faulty", driver="dns", roles=roles, **overrides)
    server = Path(__file__).with_name("faulty_server.py").read_text()
    server = server.replace("REFUSES_ALL = False", f"REFUSES_ALL = {refuses_all}")
    (folder / "targets" / "faulty" / "fake_server.py").write_text(server)
    return options


# An origin with no label of three letters cannot be renamed.
AS_WRITTEN = [dns_case(f"zone-{n}", f"; {n}\n", "zones.x. A", origin="x.") for n in range(3)]


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wire")
    cases = [
        *(dns_case(label, "", query(label)) for label in FAULTS),
        *(dns_case(f"tcp-{label}", "", query(label, transport="tcp")) for label in FAULTS),
        *(dns_case(index, "", sent) for index, (sent, _) in enumerate(ENCODINGS)),
        *AS_WRITTEN,
        dns_case("room", "", query("oversize", edns=1232)),
        dns_case("service", "", query("service")),
        dns_case("ports", "", query("ports")),
        dns_case("twice", "", query("twice"), query("sound")),
        dns_case("tcp-twice", "", over_tcp("twice"), over_tcp("sound", connection="reused")),
        dns_case("stray", "", query("stray")),
        dns_case("silent", "", query("sound"), query("silent"), query("sound")),
        dns_case("hang-up", "", query("hang-up", transport="tcp")),
        *(dns_case(f"rule-{name}", "", sent) for name, (sent, _) in RULES.items()),
        dns_case("capitals", "", query("capitals", name="capitals.EXAMPLE.TeSt.")),
        dns_case("reused", "", over_tcp("a"), over_tcp("history", connection="reused")),
        dns_case("pipelined", "", over_tcp("late"), over_tcp("history", connection="pipelined")),
        dns_case("paused", "", over_tcp("a", pause_after=1)) | {"expect": [{"outcome": "closed"}]},
    ]
    return run(folder, cases, *faulty_target(folder))


@pytest.fixture(scope="module")
def answers(done):
    return {test_id: answer for (test_id, _), answer in done.answers.items()}


def test_zones_as_written_share_only_a_server_with_separate_sites(done, tmp_path):
    def zones_loaded(ran):
        replies = [ran.answers[case["test_id"], "faulty"]["responses"][0] for case in AS_WRITTEN]
        return [int(reply["answer"][0].split()[1]) for reply in replies]

    separate = run(tmp_path, AS_WRITTEN, *faulty_target(tmp_path, features=["separate_sites"]))
    assert (zones_loaded(done), zones_loaded(separate)) == ([1, 1, 1], [3, 3, 3])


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
    of_any_size = [fault for fault in FAULTS[label] if fault != "oversize"]
    assert answers[f"tcp-{label}"]["responses"][0]["faults"] == of_any_size


@pytest.mark.parametrize("name", RULES)
def test_a_reply_that_breaks_a_rule_accuses_its_server_alone(done, answers, name):
    cites = [rule["cites"][0] for rule in answers[f"rule-{name}"].get("broken", [])]
    assert [f"{cite['rfc']} {cite['section']}" for cite in cites] == RULES[name][1]
    assert done.suspects(f"rule-{name}") == ({"faulty"} if cites else set())


def test_the_whole_reply_is_seen(answers):
    [reply] = answers["rule-edns"]["responses"]
    assert (reply["question"], reply["flags"]) == (["edns.example.test. IN A"], ["qr", "aa"])
    assert reply["size"] == 12 + 23 + 16 + 31
    cookie = {"code": 10, "length": 16, "data": "0001020304050607"}
    opt = {"udp_size": 1400, "version": 0, "dnssec_ok": True, "flags": 64, "options": [cookie]}
    assert reply["opt"] == opt


def test_letter_case_outlasts_renaming(answers):
    [reply] = answers["capitals"]["responses"]
    assert reply["question"] == ["capitals.EXAMPLE.TeSt. IN A"]
    assert reply["answer"] == ["capitals.example.test. 300 IN CNAME ab."]
    assert reply["capitals"] == ["Ab."]


@pytest.mark.parametrize(("name", "reads"), [("reused", [34, 40]), ("pipelined", [37 + 40])])
def test_queries_share_a_connection_as_described(answers, name, reads):
    first, last = answers[name]["responses"]
    assert list(bytes.fromhex(last["answer"][0].split()[-1])) == reads
    assert first["faults"] == last["faults"] == []


def test_a_query_pauses_where_it_is_told_to(done):
    [line] = [e for e in read_lines(done.path / "exchanges.jsonl") if e["test_id"] == "paused"]
    first, second = (entry for entry in line["transcript"] if entry["event"] == "sent")
    assert first["bytes"] == "\0" and second["at_us"] - first["at_us"] > 90_000


def test_a_server_that_refuses_everything_is_left_out(tmp_path):
    options = faulty_target(tmp_path, refuses_all=True)
    done = run(tmp_path, [dns_case(1, "", query("a"))], *options, status=3)
    assert "failed an ordinary control case" in done.stderr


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


@pytest.mark.parametrize("name", ["twice", "tcp-twice"])
def test_a_second_reply_is_not_taken_for_the_next(answers, name):
    assert [reply["rcode"] for reply in answers[name]["responses"]] == ["NXDOMAIN", "NOERROR"]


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
        ({"questions": []}, "name: cannot stand beside questions"),
        ({"edns_options": []}, "edns: is needed"),
        ({"answer": ["a. IN A 192.0.2.1"]}, "answer[0]: must begin with"),
        ({"authority": ["a. 1 IN A 192.0.2.256"]}, "authority[0]: has data"),
        ({"additional": [r"a. 1 IN A \# 2 00"]}, "additional[0]: has data"),
        ({"additional": [{"name": "a..", "type": 1}]}, "additional[0].name: has an empty label"),
        ({"transport": "tcp", "connection": "reused"}, "connection: needs"),
        ({"transport": "tcp", "pause_after": 99}, "pause_after: must be less"),
    ],
)
def test_what_cannot_be_encoded_is_refused_with_its_place(tmp_path, keys, message):
    cases = [dns_case(1, "", query("a")), dns_case(2, "", query("a"), query("b", **keys))]
    done = run(tmp_path, cases, targets=["nsd"], status=2)
    assert "run.jsonl:2" in done.stderr and f"queries[1].{message}" in done.stderr
