import os
import socket
import subprocess
import sys

import pytest
from http_stream.planted import origin, proxy
from http_stream.streams import get, post, whole_stream
from own.describing import describe, on_host
from support import (
    BUILD,
    bundled_cases,
    cornercase,
    measured_cases,
    needs_shared,
    run,
    spread,
)

MEASURED = ["go", "node", "uvicorn-h11", "uvicorn-httptools", "gunicorn", "aiohttp", "waitress"]
MEASURED += ["tornado"]
CHUNKED = "Transfer-Encoding: chunked\r\n"
NEXT = get("/next")


def faulty_origin(folder, *arguments):
    return origin(folder, "faulty-server", *arguments, script="faulty_server.py")


def faulty_proxy(folder):
    """With several cases at once, which must then take turns."""
    return proxy(folder, "faulty-proxy", script="faulty_proxy.py", concurrency=4)


def results_of(folder, streams, *options, targets=()):
    """By id, on one target. A stream may be a whole case."""
    cases = [
        {"test_id": name, **(keys if isinstance(keys, dict) else {"stream": keys})}
        for name, keys in streams.items()
    ]
    done = run(folder, cases, "--driver", "http-stream", *options, targets=targets)
    return {name: result for (name, _), result in done.results.items()}


def targets_in(result):
    return [request["target"] for request in result["observation"]["requests"]]


def faults_in(result):
    return [rule["does"] for rule in result["observation"].get("broken", [])]


@needs_shared
@pytest.mark.parametrize("targets", [["waitress"], pytest.param(MEASURED, marks=pytest.mark.long)])
def test_the_readings_are_those_that_an_independent_client_measured(tmp_path, targets):
    cases, measured = measured_cases("http-stream")
    for (name, target), answer in run(tmp_path, cases, targets=targets).answers.items():
        read = [{k: each[k] for k in ("method", "target", "body")} for each in answer["requests"]]
        assert read == measured[name][target]["requests"], (name, target)


@pytest.mark.parametrize(
    ("targets", "count"),
    [(["nginx-proxy"], 30), pytest.param(["go", "waitress"], 200, marks=pytest.mark.long)],
)
def test_the_default_run_agrees_with_isolate(tmp_path, targets, count):
    cases = spread(bundled_cases("http-stream"), count)
    shared = run(tmp_path, cases, targets=targets)
    assert shared.answers == run(tmp_path, cases, "--isolate", targets=targets, name="own").answers


def test_the_end_tells_a_refusal_from_a_close_and_from_waiting(tmp_path):
    streams = {
        "kept": get("/a") + NEXT,
        "closed": get("/a", "Connection: close\r\n") + NEXT,
        "refused": get("/a") + "junk\r\n\r\n",
        "waiting": get("/a") + post("/b", "Content-Length: 9\r\n", "half"),
        "later": {
            "stream": get("/a") + post("/b", CHUNKED, "2\r\nh"),
            "later": ["i\r\n0", "\r\n" * 2],
        },
        "empty": "",
    }
    results = results_of(tmp_path, streams, *origin(tmp_path, "strict-server"))
    assert {name: (targets_in(r), r["observation"]["end"]) for name, r in results.items()} == {
        "kept": (["/a", "/next"], "open"),
        "closed": (["/a"], "closed"),
        "refused": (["/a"], "refused"),
        "waiting": (["/a"], "open"),
        "later": (["/a", "/b"], "open"),
        "empty": ([], "open"),
    }
    assert not any(map(faults_in, results.values()))


def test_the_drivers_last_request_never_shows_in_a_misread_body(tmp_path):
    streams = {"octal": post("/a", "Content-Length: 010\r\n", "0123456789")}
    [result] = results_of(
        tmp_path, streams, *origin(tmp_path, "strict-server", "octal-length")
    ).values()
    assert [request["body"] for request in result["observation"]["requests"]] == ["01234567"]
    assert result["observation"]["end"] == "open"
    assert faults_in(result) == ["misplace the end of a request with a valid Content-Length"]


def test_a_bad_response_costs_its_own_case_and_a_close_costs_no_retry(tmp_path):
    reasons = {
        "/not-hex": "Echo-Target is not hexadecimal",
        "/oversized": "Echo-Body holds more than the first 1,024 bytes",
        "/huge": "a response line is longer than 1 MiB",
        "/bad-fields": "Echo-Fields is not NAME=VALUE pairs in hexadecimal, joined by commas",
        "/drip": "a response does not end",
        "/interim": "a response does not end",
        "/twice": "the echo has one of its fields twice",
        "/half-and-close": "a response stops short of its end",
        "/flood": "the responses do not end",
        "/half": "a response stops short of its end",
        "/not-http": "an answer has no status line",
    }
    streams = {target: get(target) for target in [*reasons, "/close", "/slow", "/fine"]}
    log = tmp_path / "log"
    results = results_of(tmp_path, streams, *faulty_origin(tmp_path, log))
    unsure = {n: r["notes"]["reason"] for n, r in results.items() if r["outcome"] == "inconclusive"}
    assert unsure == reasons
    assert [targets_in(results[name]) for name in ("/slow", "/fine")] == [["/slow"], ["/fine"]]
    assert results["/close"]["observation"] == {"requests": [], "end": "closed"}
    assert log.read_text().split().count("/close") == 1


def test_a_server_that_takes_one_connection_at_a_time_is_not_taken_for_hung(tmp_path):
    case = {"stream": get("/a") + "GET", "later": [NEXT[3:] + "POST"]}
    options = faulty_origin(tmp_path, os.devnull, "serial")
    [result] = results_of(tmp_path, {"cut": case}, *options).values()
    assert (targets_in(result), result["observation"]["end"]) == (["/a", "/next"], "open")


@pytest.mark.parametrize("field", ["Echo-Target", "Echo-Length", "Echo-Body", "Content-Length"])
def test_targets_check_says_what_an_echo_lacks(tmp_path, field):
    _, home, *_ = faulty_origin(tmp_path, tmp_path / "log", field)
    done = cornercase("targets", "check", home, status=None)
    assert done.returncode != 0 and f"the echo lacks {field}" in done.stdout


def test_fields_are_judged_but_not_compared(tmp_path):
    options = origin(tmp_path, "strict-server") + faulty_origin(tmp_path, os.devnull)
    wanted = [{"requests": [{"fields": [["Host", "example.test"]]}]}]
    cases = [
        {"test_id": "free", "stream": get("/a")},
        {"test_id": "judged", "stream": get("/a"), "expect": wanted, "level": "MUST"},
    ]
    done = run(tmp_path, cases, *options)
    assert [anomaly["test_id"] for anomaly in done.anomalies] == ["judged"]
    assert done.suspects("judged") == {"faulty-server"}


def test_a_proxy_that_pools_retries_or_never_connects_costs_only_that_case(tmp_path):
    names = ["/0", "/late-retry", "/1", "/retry", "/2", "/never", *(f"/{n}" for n in range(3, 40))]
    streams = {name: post(name, "Content-Length: 2\r\n", "hi") for name in names}
    results = results_of(tmp_path, streams, *faulty_proxy(tmp_path))
    assert "twice" in results.pop("/retry")["notes"]["reason"]
    assert "passed nothing on" in results.pop("/never")["notes"]["reason"]
    for name, result in results.items():
        assert (targets_in(result), faults_in(result)) == ([name], [])
        assert [case["stream"] for case in result["notes"]["follow_ons"]] == [streams[name]]


def test_a_malformed_request_that_is_passed_on_is_a_fault_and_one_request(tmp_path):
    both = post("/a", "Content-Length: 3\r\n" + CHUNKED, "2\r\nhi\r\n0\r\n\r\n")
    options = proxy(tmp_path, "strict-proxy", "passes-both")
    [result] = results_of(tmp_path, {"both": both}, *options).values()
    assert faults_in(result) == ["pass on a request with both Content-Length and Transfer-Encoding"]
    [case] = result["notes"]["follow_ons"]
    assert case["stream"].endswith("\r\n\r\n2\r\nhi\r\n0\r\n\r\n")
    assert case["expect"] == [
        {"requests": [], "end": "refused"},
        {"requests": [], "end": "closed"},
        {"requests": [{"method": "POST", "target": "/a", "body": "hi"}]},
    ]


def test_a_scripted_response_shows_what_the_client_gets(tmp_path):
    ok = "HTTP/1.1 200 OK\r\n"
    streams = {
        "chunks": {"upstream": [ok + CHUNKED + "\r\n2\r\nhi\r\n0\r\n\r\n"]},
        "two-lengths": {"upstream": [ok + "Content-Length: 1\r\nContent-Length: 2\r\n\r\nhi"]},
        "cut-short": {"upstream": [ok + "Content-Length: 9\r\n\r\nhi"], "upstream_closes": True},
        "until-close": {"upstream": [ok + "\r\nhi"], "upstream_closes": True},
    }
    streams = {name: {"stream": get("/a"), **keys} for name, keys in streams.items()}
    results = results_of(tmp_path, streams, targets=["nginx-proxy"])
    assert {name: r["observation"]["responses"] for name, r in results.items()} == {
        "chunks": [{"status": 200, "body": "hi"}],
        "two-lengths": [{"status": 502, "body": ""}],
        "cut-short": [],
        "until-close": [{"status": 200, "body": "hi"}],
    }


def test_a_malformed_response_that_is_relayed_is_a_fault(tmp_path):
    folded = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nX-A: b\r\n c\r\n\r\n"
    case = {"test_id": 1, "stream": get("/unpooled"), "upstream": [folded]}
    done = run(tmp_path, [case], *faulty_proxy(tmp_path), *origin(tmp_path, "strict-server"))
    assert faults_in(done.results[1, "faulty-proxy"]) == ["pass on a response with a folded field"]
    assert done.results[1, "strict-server"]["outcome"] == "unsupported"


def test_a_drafts_commands_send_the_cases_bytes_and_no_others(tmp_path):
    body = ["-'%s\\", {"hex": "00ff"}, {"repeat": "-", "count": 300}]
    case = {"test_id": 1, "stream": post("/a", "Content-Length: +307\r\n", ""), "later": [body]}
    done = run(tmp_path, [case], *origin(tmp_path, "strict-server", "signed-length"))
    cornercase("report", done.path)
    [draft] = done.path.glob("drafts/*.md")
    *_, script = [part for part in draft.read_text().split("```") if "| nc" in part]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        variables = {**os.environ, "PORT": str(listener.getsockname()[1])}
        with subprocess.Popen(["sh", "-c", script.removeprefix("sh")], env=variables):
            listener.settimeout(60)
            with listener.accept()[0] as peer, peer.makefile("rb") as sent:
                assert sent.read() == whole_stream(case)


def test_the_driver_passes_the_check_for_drivers():
    cornercase("drivers", "check", BUILD / "drivers" / "http-stream.so")


def test_a_server_that_refuses_everything_fails_the_first_control(tmp_path):
    """Python's file server, in an empty folder."""
    keys = on_host(sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "{{ports.main}}")
    refuser = describe(tmp_path, "refuser", driver="http-stream", **keys)
    done = run(tmp_path, [{"test_id": 1, "stream": NEXT}], *refuser, status=3)
    assert "refuser" in done.stderr and "control" in done.stderr


def test_a_last_chunk_line_that_ends_in_lf_must_not_be_taken(tmp_path):
    """As in Go's issue 53186."""
    cases = [c for c in bundled_cases("http-stream") if c["test_id"] == "size-end-lf-last-chunk"]
    targets = *origin(tmp_path, "strict"), *origin(tmp_path, "lax", "chunk-line-lf")
    [found] = run(tmp_path, cases, *targets).findings
    assert found["title"].startswith("lax takes a request with a bare LF") and found["score"] >= 8


@pytest.mark.parametrize("name", ["X(A)", "X A", ""])
def test_a_proxy_must_not_pass_on_a_field_name_that_is_no_token(tmp_path, name):
    """As in nginx's issue 899."""
    response = f"HTTP/1.1 200 OK\r\n{name}: b\r\nContent-Length: 0\r\n\r\n"
    case = {"stream": get("/unpooled"), "upstream": [response]}
    result = results_of(tmp_path, {"named": case}, *faulty_proxy(tmp_path))["named"]
    assert faults_in(result) == ["pass on a response with a field name that is not a token"]
