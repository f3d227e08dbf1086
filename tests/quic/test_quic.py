import json
import re
import subprocess

import pytest
from old_releases import run_old
from quic.cases import (
    SILENCE,
    SUCCESS,
    TWO,
    answers_of,
    bundled,
    case,
    faulty_target,
    needs_driver,
    refusal,
    repeat,
    request,
)
from suite_checks import assert_documented_findings_hold, assert_isolate_agrees, assert_suite_size
from support import (
    ROOT,
    bundled_cases,
    cornercase,
    measured_cases,
    needs_shared,
    run,
    write_lines,
)

pytestmark = needs_driver

RECORDED = [*TWO, "ngtcp2", "caddy-quic", "haproxy-quic", "openssl-quic", "go-x-net", "quinn"]


def run_recorded(folder, targets):
    """The record leaves out what a target answered unsteadily."""
    cases, recorded = measured_cases("quic")
    done = run_old(folder, cases, targets=targets)
    wanted = {(i, t): recorded[i][t] for i in recorded for t in targets if t in recorded[i]}
    assert {key: done.answers[key] for key in wanted} == wanted
    return done


def test_the_suite_has_the_papers_counts_for_tls_alone():
    assert_suite_size("quic", 136, 400)
    files = (ROOT / "drivers" / "quic" / "suite").glob("rfc8446-*.jsonl")
    tags = [json.loads(line)["tag"] for path in files for line in path.read_text().splitlines()]
    assert len(tags) >= 328 and len({tag.partition("_")[0] for tag in tags}) >= 136


def test_a_refusal_and_silence_are_allowed_together():
    """A server may choose between them at random, and that must never make a finding."""
    for item in bundled_cases("quic"):
        refusable = {"handshake_status": "failure"} in item["expect"]
        assert refusable == ({"outcome": "timeout"} in item["expect"]), item["test_id"]


@needs_shared
def test_two_targets_answer_as_recorded(tmp_path):
    run_recorded(tmp_path, TWO)


def test_every_suite_and_group_completes_a_handshake(tmp_path):
    cases = [case(f"suite-{n}", cipher_suites=[n]) for n in (0x1301, 0x1302, 0x1303)]
    cases += [case(f"group-{n}", supported_groups=[n], key_share=[]) for n in (23, 24, 25, 29, 30)]
    done = run(tmp_path, cases, targets=["nginx-quic"])
    for (name, _), result in done.results.items():
        kind, number = name.split("-")
        assert result["observation"]["handshake_status"] == "success"
        assert result["notes"]["group" if kind == "group" else "cipher_suite"] == int(number)
        assert result["notes"].get("hello_retry", False) == (kind == "group")
    assert len(done.results) == len(cases)


def test_accept_against_refuse_ranks_above_close_codes(tmp_path):
    cases = [case("split", legacy_session_id=repeat(33)), case("codes", alpn_protocols=["none"])]
    done = run_old(tmp_path, cases, targets=TWO)
    assert done.answers["codes", "nginx-quic"] == refusal(376)
    assert done.answers["codes", "aioquic"] == refusal(296)
    assert done.results["codes", "nginx-quic"]["notes"]["close_name"] == "no_application_protocol"
    scores = {name: finding["score"] for finding in done.findings for name in finding["test_ids"]}
    assert scores["split"] > scores.get("codes", 0)


def test_what_our_side_cannot_do_is_no_refusal(tmp_path):
    keyless = case("keyless", key_share=[[29, repeat(32)]], keys={"expected_result": "success"})
    unasked = case("no-second-hello", random=repeat(32))
    unasked["mutations"][0]["message"] = "second_client_hello"
    own = case("targets-own-hello", random=repeat(32))
    own["mutations"][0]["target"] = "server"
    done = run(tmp_path, [keyless, unasked, own, case("client", "client")], targets=["nginx-quic"])
    assert answers_of(done, "nginx-quic") == {
        "keyless": {"outcome": "inconclusive"},
        "no-second-hello": {"outcome": "inconclusive"},
        "targets-own-hello": {"outcome": "unsupported"},
        "client": {"outcome": "unsupported"},
    }
    assert not done.findings


def test_http3_requests_go_as_given(tmp_path):
    cases = [
        request("file", "/dir/../a.txt?query"),
        request("redirect", "/dir?query"),
        request("missing", "/none"),
        request("capital", "/a.txt", ["X-A", "b"]),
        request("content", "/a.txt", body=repeat(200000), trailers=[["x-a", "b"]]),
    ]
    done = run_old(tmp_path, cases, targets=TWO)
    seen = {
        name: (answer["status_code"], answer["resolved_uri"])
        for name, answer in answers_of(done, "nginx-quic").items()
    }
    assert seen["file"] == (200, "/a.txt")
    assert seen["redirect"] == (301, "/dir/?query")
    assert seen["missing"] == (404, None)
    assert seen["capital"] == (400, None)
    assert done.answers["content", "aioquic"]["resolved_uri"] == "/a.txt"
    assert done.answers["capital", "aioquic"]["close_code"] == 0x10E  # H3_MESSAGE_ERROR


def test_a_client_gets_changed_server_messages(tmp_path):
    cases = [
        case("chacha20", "client", cipher_suites=[0x1303]),
        case("retry", "client", keys={"hello_retry": True}),
        case("parameter", "client", transport_parameters=[[10, {"hex": "15"}]]),
        *bundled("server-version-tls12", "server-share-x25519-zero", "server-address-id-20"),
    ]
    done = run_old(tmp_path, cases, targets=["aioquic-client"])
    assert answers_of(done, "aioquic-client") == {
        "chacha20": SUCCESS,
        "retry": SILENCE,
        "parameter": refusal(8),
        "server-version-tls12": refusal(303),
        "server-share-x25519-zero": SILENCE,
        "server-address-id-20": SUCCESS,
    }


def test_bad_datagrams_cost_only_their_case(tmp_path):
    faults = ["noisy", "garbage", "cut-off", "silent", "bad-finished", "wants-certificate", "busy"]
    faults += ["always-busy", "confirms-early"]
    cases = [case(name, server_name=name) for name in [*faults, "healthy"]]
    done = run(tmp_path, cases, "--target-path", faulty_target(tmp_path), targets=["faulty"])
    answers = answers_of(done, "faulty")
    for name in "noisy", "wants-certificate", "busy", "healthy":
        assert answers[name] == SUCCESS
    for name in "garbage", "cut-off", "silent":
        assert answers[name] == SILENCE
    assert answers["always-busy"] == refusal(2)
    for name, reason in ("bad-finished", "Finished is wrong"), ("confirms-early", "HANDSHAKE_DONE"):
        assert answers[name] == {"outcome": "inconclusive"}
        assert reason in done.results[name, "faulty"]["notes"]["inconclusive"]


def test_a_server_that_refuses_everything_is_left_out(tmp_path):
    options = ["--target-path", faulty_target(tmp_path, "always-busy")]
    done = run(tmp_path, [case("any")], *options, targets=["faulty"], status=3)
    assert "failed an ordinary control case" in done.stderr


@pytest.mark.parametrize(
    "bad, message",
    [
        (case(2, no_such_field=1), "field_name"),
        (case(2, legacy_session_id=repeat(256)), "too long for its length prefix"),
        (case(2, supported_versions=[772] * 128), "too long for its length prefix"),
        (case(2, alpn_protocols=[repeat(256)]), "too long for its length prefix"),
        (case(2, key_share=[[29, repeat(65536)]]), "too long for its length prefix"),
        (case(2, other_extensions=[[21, repeat(65500)]]), "together are too long"),
        (case(2, "client", encrypted_extensions=[[21, repeat(65500)]]), "together are too long"),
        (case(2, cipher_suites=[65536]), "from 0 to 65535"),
        (case(2, legacy_compression_methods=[-1]), "from 0 to 255"),
        (case(2, cipher_suites="abc"), "a list of integers"),
        (case(2, random=[1, 2]), "random takes bytes"),
        (case(2, key_share=[[29, None]]), "key_share takes"),
        (case(2, transport_parameters=[[2**62, ""]]), "2^62-1"),
        (case(2, selected_group=23), "has no field selected_group"),
        (case(2, keys={"hello_retry": True}), "hello_retry"),
        ({**request(2, "/"), "tested_party": "client"}, "request"),
        (request(2, "/", body=repeat(2**20 + 1)), "request.body"),
    ],
)
def test_bad_input_is_refused_with_file_and_line(tmp_path, bad, message):
    suite = write_lines(tmp_path / "bad.jsonl", [case(1), bad])
    done = cornercase("run", suite, "--out", tmp_path / "run", status=2)
    assert "bad.jsonl:2" in done.stderr and message in done.stderr


def replayed(folder, *options):
    done = run(folder, [request("get", "/a.txt")], targets=["nginx-quic"])
    shown = cornercase("replay", done.path, "get", "--target", "nginx-quic", *options).stdout
    return shown, done.path / "replay-keys.log"


def test_replay_shows_the_messages_and_logs_the_keys(tmp_path):
    shown, keys = replayed(tmp_path)
    assert re.findall(r"(?:sent|received) [A-Z]\w+", shown) == [
        "sent ClientHello",
        "received ServerHello",
        "received EncryptedExtensions",
        "received Certificate",
        "received CertificateVerify",
        "received Finished",
        "sent Finished",
    ]
    for label in "HANDSHAKE_TRAFFIC_SECRET", "TRAFFIC_SECRET_0":
        for side in "CLIENT", "SERVER":
            assert re.search(rf"^{side}_{label} [0-9a-f]{{64}} [0-9a-f]+$", keys.read_text(), re.M)


@pytest.mark.long
def test_tshark_decrypts_with_the_key_log(tmp_path):
    capture = tmp_path / "replay.pcap"
    _, keys = replayed(tmp_path, "--pcap", capture)
    read = ["tshark", "-r", capture, "-V"]
    assert "HANDSHAKE_DONE" not in subprocess.check_output(read, text=True)
    decrypted = subprocess.check_output([*read, "-o", f"tls.keylog_file:{keys}"], text=True)
    assert "Certificate Verify" in decrypted and "HANDSHAKE_DONE" in decrypted


@needs_shared
@pytest.mark.long
def test_all_targets_answer_as_recorded(tmp_path):
    done = run_recorded(tmp_path, RECORDED)
    assert done.results["control-hello-unchanged", "openssl-quic"]["notes"]["retry"]
    assert done.suspects("versions-tls13-then-tls12") == {"caddy-quic", "go-x-net"}


@pytest.mark.long
def test_the_papers_bugs_reproduce(tmp_path):
    cases = [item for item in bundled_cases("quic") if "published" in item]
    done = run_old(tmp_path, cases, targets=["kwik", "caddy-quic", "quiche", "msquic"])
    assert done.answers["versions-tls12-only", "kwik"] == SUCCESS
    assert done.suspects("versions-tls12-only") == {"kwik"}
    assert done.answers["versions-tls13-then-tls12", "caddy-quic"] == refusal(326)


@pytest.mark.long
def test_other_clients_follow_a_retry_and_refuse_an_old_version(tmp_path):
    clients = ["ngtcp2-client", "chromium"]
    done = run(tmp_path, bundled("retry-group-p384", "server-version-tls12"), targets=clients)
    for client in clients:
        assert done.results["retry-group-p384", client]["notes"]["group"] == 24
        assert done.answers["retry-group-p384", client] == SUCCESS
        assert done.answers["server-version-tls12", client]["handshake_status"] == "failure"


@pytest.mark.long
def test_isolate_agrees_on_the_whole_suite(tmp_path):
    assert_isolate_agrees(tmp_path, "quic", ["nginx-quic", "ngtcp2-client"])


@pytest.mark.long
def test_the_documented_findings_hold(tmp_path):
    assert_documented_findings_hold(tmp_path, "quic")
