import json
import re
import subprocess

import hpack
import pytest
from http2.planted import server
from support import BUILD, cornercase, read_lines, run, write_lines

ENDS = ["END_STREAM", "END_HEADERS"]
GET = {"type": "HEADERS", "flags": ENDS, "stream": 1, "fields": ["GET"]}
OPEN = {"type": "HEADERS", "flags": ["END_HEADERS"], "stream": 1, "fields": ["POST"]}


def request(**keys):
    return {"request": keys}


def results_of(folder, frames, *options, **keywords):
    cases = [{"test_id": name, "driver": "http2", "frames": each} for name, each in frames.items()]
    done = run(folder, cases, *options, **keywords)
    return {name: result for (name, _), result in done.results.items()}


def bytes_sent(folder, frames):
    """After the preface, SETTINGS and its acknowledgment; from the transcript of a finding."""
    case = {"test_id": 1, "driver": "http2", "frames": frames, "expect": [{"outcome": "closed"}]}
    options = server(folder, "strict")
    done = run(folder, [case], *options)
    [exchange] = read_lines(done.path / "exchanges.jsonl")
    sent = [entry["bytes"] for entry in exchange["transcript"] if entry["event"] == "sent"]
    whole = b"".join(s.encode() if isinstance(s, str) else bytes.fromhex(s["hex"]) for s in sent)
    return whole[24 + 9 + 9 :]


def test_frames_go_out_as_given(tmp_path):
    frames = [
        {
            "type": "DATA",
            "flags": ["PADDED", 0x40],
            "stream": 2**31 + 5,
            "payload": "hi",
            "padding": 2,
        },
        {"type": "SETTINGS", "settings": [["MAX_FRAME_SIZE", 1], [0xFFFF, 2]]},
        {"type": "GOAWAY", "last_stream": 3, "code": "CANCEL", "payload": "x"},
        {"type": 0xEE, "length": 7, "pad_length": 9, "depends_on": 1, "weight": 2},
        {"bytes": {"hex": "ff"}},
    ]
    assert bytes_sent(tmp_path, frames).startswith(
        bytes.fromhex(
            "000005 00 48 80000005 02 6869 0000"
            "00000c 04 00 00000000 0005 00000001 ffff 00000002"
            "000009 07 00 00000000 00000003 00000008 78"
            "000007 ee 00 00000000 09 00000001 02"
            "ff"
        )
    )


def test_an_independent_decoder_reads_every_representation(tmp_path):
    every_byte = bytes(range(256))
    fields = [
        {"table_size": 1337},
        {"name": "a", "value": {"hex": every_byte.hex()}, "huffman": True, "indexing": "never"},
        {"index": 58, "value": "b" * 300, "indexing": "incremental"},
        {"index": 62},
        ["C", " d"],
    ]
    sent = bytes_sent(tmp_path, [GET | {"fields": fields}])
    decoder = hpack.Decoder()
    lines = decoder.decode(sent[9 : 9 + int.from_bytes(sent[:3])], raw=True)
    assert lines == [(b"a", every_byte), *[(b"user-agent", b"b" * 300)] * 2, (b"C", b" d")]
    assert decoder.header_table_size == 1337 and not lines[0].indexable


def test_hpack_can_be_wrong_on_purpose(tmp_path):
    wrong = {"index": 1, "value": "a", "huffman": True, "more_bits": "000", "length": 200}
    sent = bytes_sent(tmp_path, [GET | {"fields": [{"index": 0}, wrong]}])
    assert sent[9:].startswith(bytes.fromhex("80 01 ff49 18"))


def test_the_observation_tells_the_errors_and_whether_the_connection_lives(tmp_path):
    frames = {
        "served": [request(method="POST", path="/a", fields=[["x-a", "b"]], body="hello")],
        "large": [request(method="POST", body={"repeat": "a", "count": 40000})],
        "stream": [request(fields=[["X-A", "b"]]), request()],
        "connection": [request(), {"type": "PING"}],
        "open": [OPEN],
        "inside-a-block": [OPEN | {"flags": []}],
    }
    results = results_of(tmp_path, frames, *server(tmp_path, "strict"))
    seen = {name: result["observation"] for name, result in results.items()}
    assert {name: [s["error"], s["code"], s["status"], s["alive"]] for name, s in seen.items()} == {
        "served": ["none", None, 200, True],
        "large": ["none", None, 200, True],
        "stream": ["stream", "PROTOCOL_ERROR", None, True],
        "connection": ["connection", "FRAME_SIZE_ERROR", None, False],
        "open": ["none", None, None, True],
        "inside-a-block": ["none", None, None, None],
    }
    echoed = {"method": "POST", "target": "/a", "body": "hello", "fields": [["x-a", "b"]]}
    assert seen["served"]["requests"] == [echoed]
    assert seen["large"]["requests"][0]["length"] == 40000
    assert seen["stream"]["resets"] == [{"stream": 1, "code": "PROTOCOL_ERROR"}]
    assert seen["stream"]["responses"] == [{"stream": 3, "status": 200, "size": 0, "ended": True}]
    assert [response["stream"] for response in seen["connection"]["responses"]] == [1]


@pytest.mark.parametrize(
    "paths",
    [
        ["/flood-pings", "/flood-frames", "/flood-fields"],
        pytest.param(["/drip-frames", "/drip-bytes"], marks=pytest.mark.long),
    ],
)
def test_a_flood_or_a_drip_costs_only_its_own_case(tmp_path, paths):
    frames = {path: [request(path=path)] for path in paths}
    frames |= {f"plain-{n}": [request()] for n in range(20)}
    results = results_of(tmp_path, frames, *server(tmp_path, "strict"))
    assert {results.pop(path)["outcome"] for path in paths} == {"inconclusive"}
    assert {result["observation"]["status"] for result in results.values()} == {200}


def test_the_driver_passes_the_check_for_drivers():
    cornercase("drivers", "check", BUILD / "drivers" / "http2.so")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"frames": [{"stream": 1}]}, "element 0 must be a frame with a type"),
        ({"frames": [GET, GET | {"wait": "quiet"}]}, "element 1 must be a frame with a type"),
        ({"frames": [GET | {"fields": [{"name": "a"}]}]}, "a field has a value"),
        ({"frames": [GET | {"fields": [{"name": "a", "index": 1, "value": ""}]}]}, "not both"),
        ({"frames": [request(path="/cornercase-control")]}, "the driver's own"),
        ({"frames": [GET], "alpn": "h2"}, "ends with the handshake"),
    ],
)
def test_a_case_that_cannot_be_sent_is_refused(tmp_path, keys, message):
    case = {"test_id": 1, "driver": "http2", **keys}
    assert message in run(tmp_path, [case], *server(tmp_path, "strict"), status=2).stderr


def test_minimize_cuts_a_case_down_to_its_flaw(tmp_path):
    noisy = [
        {"type": "WINDOW_UPDATE", "increment": 5},
        request(fields=[["x-a", "b"], ["x-c", "one two "], ["x-d", "e"]]),
        {"type": "PING", "payload": "12345678"},
    ]
    case = {"test_id": "noisy", "driver": "http2", "frames": noisy}
    done = run(tmp_path, [case], *server(tmp_path, "planted", "space-around-value"))
    [found] = done.findings
    cornercase("minimize", done.path, found["id"])
    [only] = json.loads((done.path / "minimal" / f"{found['id']}.json").read_text())["frames"]
    [[name, value]] = only["request"]["fields"]
    assert name == "x-c" and value.endswith(" ")


def test_a_drafts_shell_lines_send_the_case(tmp_path):
    frames = [request(fields=[["x-a", "it's 100% "]])]
    case = {"test_id": 1, "driver": "http2", "frames": frames}
    done = run(tmp_path, [case], *server(tmp_path, "planted", "space-around-value"))
    cornercase("report", done.path, "--offline")
    [draft] = (done.path / "drafts").glob("*.md")
    *_, lines = re.findall(r"^(\{\n  printf.*?^\}) \| nc", draft.read_text(), re.M | re.S)
    sent = subprocess.check_output(["sh", "-c", "sleep() { :; }\n" + lines])
    assert sent.startswith(b"PRI * HTTP/2.0") and sent.endswith(b"it's 100% ")
    assert bytes_sent(tmp_path / "again", frames).startswith(sent[24 + 9 + 9 :])


def test_a_search_from_ordinary_cases_finds_a_flaw_and_spares_a_strict_server(tmp_path):
    frames = [[request(fields=[["x-a", "b"]])], [GET]]
    seeds = [{"test_id": n, "driver": "http2", "frames": each} for n, each in enumerate(frames)]
    targets = *server(tmp_path, "strict"), *server(tmp_path, "planted", "connection-field")
    suite, out = write_lines(tmp_path / "seeds.jsonl", seeds), tmp_path / "found"
    cornercase("explore", suite, *targets, "--cases", 500, "--seed", 1, "--out", out)
    grave = [found for found in read_lines(out / "findings.jsonl") if found["score"] >= 8]
    assert {name for found in grave for name in found["targets"]} == {"planted"}
