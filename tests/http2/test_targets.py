"""The bundled suite and targets, and proxies in front of http-stream's origins."""

import json

import pytest
from http_stream.planted import origin
from suite_checks import assert_documented_findings_hold, assert_isolate_agrees, assert_suite_size
from support import ROOT, bundled_cases, run, spread

DESCRIPTIONS = {
    path.parent.name: description
    for path in sorted(ROOT.glob("containers/*/target.json"))
    if (description := json.loads(path.read_text())).get("driver") == "http2"
}
CASES = {case["test_id"]: case for case in bundled_cases("http2")}
QUICK = ["nginx-h2", "nginx-h2-proxy"]


def test_the_suite_has_both_sides_of_its_rules():
    assert_suite_size("http2", 40, 580)


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[] if n in QUICK else pytest.mark.long) for n in DESCRIPTIONS]
)
def test_a_target_serves_content_and_reports_an_error(tmp_path, name):
    names = "h2-frame-size-of-response", "h2-ping-on-idle-stream", "h2-tls-get"
    answers = run(tmp_path, [CASES[n] for n in names], targets=[name]).answers
    content, error, secure = (answers[n, name] for n in names)
    assert content["responses"] == [{"stream": 1, "status": 200, "size": 20000, "ended": True}]
    assert error["error"] == "connection"
    has_tls = "tls" in DESCRIPTIONS[name]["roles"]
    assert secure.get("status") == 200 if has_tls else secure["outcome"] == "unsupported"


def test_a_target_can_take_every_case_over_tls(tmp_path):
    cases = spread([case for case in CASES.values() if "preface" not in case], 30)
    answers = run(tmp_path, cases, targets=["nginx-h2", "nginx-h2@tls"]).answers
    clear, secure = (
        {i: a for (i, n), a in answers.items() if n == name}
        for name in ("nginx-h2", "nginx-h2@tls")
    )
    assert secure == clear


@pytest.mark.long
def test_a_proxy_may_pass_on_an_extended_connect(tmp_path):
    fields = [[":method", "CONNECT"], [":protocol", "websocket"], ":scheme", [":path", "/"]]
    fields += [[":authority", "example.test"], ["sec-websocket-version", "13"]]
    head = {"type": "HEADERS", "stream": 1, "flags": ["END_HEADERS"], "fields": fields}
    case = {"test_id": 1, "driver": "http2", "frames": [head, {"wait": "quiet"}]}
    done = run(tmp_path, [case], targets=["haproxy-h2-proxy"])
    assert done.answers[1, "haproxy-h2-proxy"]["requests"] and done.findings == []


@pytest.mark.long
def test_an_empty_field_name_that_a_proxy_passes_on_is_visible(tmp_path):
    done = run(tmp_path, [CASES["h2-name-empty"]], targets=["h2o-h2-proxy"])
    [passed_on] = done.answers["h2-name-empty", "h2o-h2-proxy"]["requests"]
    assert ["", "b"] in passed_on["fields"]
    assert any("a field name that is not a token" in found["title"] for found in done.findings)


def test_what_a_proxy_passes_on_goes_to_the_origins_of_http_stream(tmp_path):
    hidden = "GET /hidden HTTP/1.1\r\nHost: example.test\r\n\r\n"
    sent = {"fields": [["content-length", str(len(hidden))]], "body": hidden}
    case = {"test_id": "get-with-body", "driver": "http2", "frames": [{"request": sent}]}
    origins = *origin(tmp_path, "strict"), *origin(tmp_path, "bodiless", "get-has-no-body")
    done = run(tmp_path, [case], *origins, targets=["nginx-h2-proxy"])
    [passed_on] = done.answers["get-with-body", "nginx-h2-proxy"]["requests"]
    assert passed_on["body"] == hidden
    [found] = done.findings
    assert (found["score"], found["targets"]) == (10, ["bodiless"])
    assert found["chain"]["proxy"] == "nginx-h2-proxy"


@pytest.mark.long
def test_the_default_run_and_isolate_agree(tmp_path):
    assert_isolate_agrees(tmp_path, "http2", ["nginx-h2", "nghttpd", "haproxy-h2-proxy"])


@pytest.mark.long
def test_the_documented_findings_hold(tmp_path):
    assert_documented_findings_hold(tmp_path, "http2")
