"""Packets, frames and HTTP/3 streams that a case sends itself."""

import json

import pytest
from old_releases import run_old
from quic.cases import SUCCESS, TWO, answers_of, bundled, case, faulty_target, needs_driver, request
from support import cornercase, run, write_lines

pytestmark = needs_driver

# A case for each check of h3spec, with the codes that it takes. nginx or aioquic gives each.
H3SPEC = {
    "quic-window-exceeded": 3,
    "quic-stream-over-limit-bidi": 4,
    "quic-frame-type-2f": 7,
    "quic-no-frames": 10,
    "quic-long-reserved-1": 10,
    "quic-handshake-with-path-challenge": 10,
    "quic-short-reserved-1": 10,
    "quic-reset-send-only": 5,
    "quic-stop-unopened": 5,
    "quic-new-token": 10,
    "quic-stream-unopened": 5,
    "quic-stream-send-only": 5,
    "quic-max-stream-data-unopened": 5,
    "quic-max-stream-data-receive-only": 5,
    "quic-max-streams-bidi-above": 7,
    "quic-streams-blocked-bidi-above": 7,
    "quic-retire-prior-greater": 7,
    "quic-new-id-0": 7,
    "quic-handshake-done": 10,
    "quic-tls-key-update-handshake": 0x10A,
    "quic-tls-key-update": 0x10A,
    "quic-end-of-early-data": 0x10A,
    "h3-data-before-headers": 0x105,
    "h3-control-starts-max-push-id": 0x10A,
    "h3-control-data": 0x105,
    "h3-control-headers": 0x105,
    "h3-settings-twice": 0x105,
    "h3-setting-twice": 0x109,
    "h3-setting-2": 0x109,
    "h3-request-cancel-push": 0x105,
    "h3-control-ended": 0x104,
    "qpack-static-99": 0x200,
    "qpack-capacity-too-high": 0x201,
    "qpack-increment-0": 0x202,
}


def steps(name, *listed, tested="server", **fields):
    return case(name, tested, keys={"steps": list(listed)}, **fields)


def packet(*frames, kind="1rtt", **keys):
    return {"packet": kind, "frames": list(frames), **keys}


def test_each_violation_draws_the_error_that_its_rule_names(tmp_path):
    done = run(tmp_path, bundled(*H3SPEC), targets=TWO)
    codes = {name: {done.answers[name, t].get("close_code") for t in TWO} for name in H3SPEC}
    assert {name: seen for name, seen in codes.items() if H3SPEC[name] not in seen} == {}


def test_valid_steps_leave_the_connection_open(tmp_path):
    names = ["quic-window-full", "quic-last-stream", "quic-key-update", "quic-source-id-0"]
    names += ["quic-number-size-1", "quic-new-id-20", "quic-retire-prior-equal", "quic-wrong-tag"]
    names += ["quic-path-challenge", "quic-version-unknown", "qpack-blocked", "h3-settings-empty"]
    done = run(tmp_path, bundled(*names), targets=["nginx-quic"])
    answers = answers_of(done, "nginx-quic")
    assert {answer["connection"] for answer in answers.values()} == {"open"} and not done.findings
    assert answers["quic-path-challenge"]["replies"] == ["path_response 0102030405060708"]
    assert answers["quic-retire-prior-equal"]["replies"] == ["retire_connection_id 0"]
    assert [name for name in names if answers[name]["version_negotiation"]] == [
        "quic-version-unknown"
    ]
    assert answers["qpack-blocked"]["resolved_uri"] == "/a.txt"
    assert answers["qpack-blocked"]["http3_settings"]["qpack_max_table_capacity"] == 4096
    assert answers["quic-last-stream"]["parameters"]["initial_max_streams_bidi"] == 128


def test_the_reported_faults_of_aioquic_accuse_it_alone(tmp_path):
    accused = {
        "quic-negotiation-to-server": {"aioquic"},  # its issue 635
        "quic-initial-other-source": {"aioquic"},  # 636
        "quic-client-initial-other-source": {"aioquic-client"},
        "quic-client-handshake-other-source": {"aioquic-client"},
        "quic-handshake-frame-type-cut": set(),  # 406, which this release has mended
        "quic-client-later-initial": set(),
        "h3-message-error": set(),  # nginx's 1043, whose 400 is allowed
    }
    done = run_old(tmp_path, bundled(*accused), targets=[*TWO, "aioquic-client"])
    assert {name: done.suspects(name) for name in accused} == accused
    assert done.answers["h3-message-error", "nginx-quic"]["status_code"] == 400


def test_a_late_reset_is_seen_and_a_lost_step_is_sent_again(tmp_path):
    late, plain = request("late", "/"), request("plain", "/")
    late["mutations"] = case("", server_name="resets-late")["mutations"]
    late["expect"] = plain["expect"] = [{"stream_error": 0x10E}]
    forbidden = packet({"type": "handshake_done"}, header={"datagram_size": 1300})
    cases = [late, plain, steps("lost", forbidden, server_name="loses-large")]
    done = run(tmp_path, cases, "--target-path", faulty_target(tmp_path), targets=["faulty"])
    answers = answers_of(done, "faulty")
    assert answers["late"] == answers["plain"] | {"all_stream_error": 0x10E}
    assert (answers["late"]["status_code"], answers["late"]["stream_error"]) == (400, None)
    assert (done.suspects("late"), done.suspects("plain")) == (set(), {"faulty"})
    assert answers["lost"]["close_code"] == 10


def test_what_a_server_does_not_allow_accuses_nobody(tmp_path):
    cases = [steps("fourth-one-way", {"stream": 14, "data": "!"}), *bundled("quic-0rtt-crypto")]
    cases += [request("delimiter", "/a.txt", ["x(", "b"]), request("fine", "/a.txt", ["x!", "b"])]
    done = run(tmp_path, cases, targets=["nginx-quic"])
    assert (
        "too few streams" in done.results["fourth-one-way", "nginx-quic"]["notes"]["inconclusive"]
    )
    assert done.answers["quic-0rtt-crypto", "nginx-quic"] == {"outcome": "unsupported"}
    assert [(f["title"], f["test_ids"]) for f in done.findings] == [
        ("nginx-quic serves an HTTP/3 request with a field name that is no token", ["delimiter"])
    ]


def test_an_exit_on_purpose_is_no_crash(tmp_path):
    cases = [case("exit", server_name="gives-up"), case("other")]
    done = run(tmp_path, cases, "--target-path", faulty_target(tmp_path), targets=["faulty"])
    assert answers_of(done, "faulty") == {"exit": {"outcome": "unsupported"}, "other": SUCCESS}
    assert not done.findings


@pytest.mark.parametrize(
    "step, message",
    [
        ({"when": "quiet"}, "steps[0]: a step needs `packet`, `stream` or `every`"),
        (packet({"type": "ping", "stream": 0}), "steps[0].frames[0]: ping has no `stream`"),
        (packet({"type": 99, "data": "a"}), "whose type has no name has no `data`"),
        (packet({"type": "max_data", "maximum": 2**62}), "above 2^62-1"),
        (packet({"type": "new_connection_id", "id": "a" * 256}), "too long for its length prefix"),
        (packet({"raw": {"repeat": "a", "count": 60001}}), "more than 60000 bytes"),
        (packet(kind="retry"), "this kind of packet has no `frames`"),
        ({"stream": 0, "frames": []}, "has no `frames`"),
        ({"stream": 0, "when": "hello"}, "only after the handshake"),
        ({"stream": 0, "http3": [{"type": "goaway", "id": 2**62}]}, "steps[0].http3[0]: a number"),
    ],
)
def test_a_bad_step_is_refused_with_its_place(tmp_path, step, message):
    suite = write_lines(tmp_path / "bad.jsonl", [steps(1, step)])
    done = cornercase("run", suite, "--out", tmp_path / "run", status=2)
    assert "bad.jsonl:1" in done.stderr and message in done.stderr


@pytest.mark.parametrize(
    "name, program",
    [
        ("picoquic", "picoquicdemo"),
        ("lsquic", "http_server"),
        ("neqo", "neqo-server"),
        ("mvfst", "hq"),
    ],
)
def test_a_missing_build_is_named(name, program):
    done = cornercase("targets", "check", f"{name}@host", env={"PATH": "/nowhere"}, status=3)
    assert f"needs the program {program}, which is not on PATH. Build github.com/" in done.stderr


@pytest.mark.long
def test_early_data_reaches_servers_that_take_it(tmp_path):
    servers = ["ngtcp2", "caddy-quic"]
    done = run(tmp_path, bundled("quic-0rtt-ping", "quic-0rtt-crypto"), targets=servers)
    assert {done.answers["quic-0rtt-ping", name]["connection"] for name in servers} == {"open"}
    assert done.answers["quic-0rtt-crypto", "ngtcp2"]["close_code"] == 10


@pytest.mark.long
def test_a_frame_in_the_wrong_packet_accuses_the_release_that_it_was_reported_in(tmp_path):
    folder = tmp_path / "targets" / "aioquic@0.9"
    folder.mkdir(parents=True)
    pins = "aioquic==0.9.21 'pyopenssl<24' 'cryptography<42'"
    recipe = f"ARG BASE\nFROM $BASE\nRUN pip-install {pins}\nCOPY server.py /\n"
    (folder / "Containerfile").write_text(recipe)
    description = {"same_sources": True, "layers": ["pip", "quic-site"], "version": ["true"]}
    (folder / "target.json").write_text(json.dumps(description))
    cases = bundled("quic-handshake-frame-type-cut")
    done = run(tmp_path, cases, "--target-path", folder, targets=["aioquic@0.9", *TWO])
    assert done.suspects("quic-handshake-frame-type-cut") == {"aioquic@0.9"}
