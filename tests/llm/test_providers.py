import json
import re
import signal
import subprocess
import threading
import time

import pytest
import support
from llm.fakes import (
    DROP,
    SPEC,
    anthropic_error,
    broken_off,
    completion,
    extracted,
    message,
    openai_error,
    rules_in,
)
from support import read_lines

EXTRACT = ["extract", SPEC, "--driver", "smtp", "--out", "c.jsonl"]
SECTIONS, CONSTRAINTS = 5, 7
REFUSAL = {"type": "refusal", "category": "cyber", "explanation": "Looks like an attack."}
KEY = "made-up-key-123"


def good(request):
    return completion(extracted(request.prompt))


def good_message(request):
    return message(extracted(request.prompt))


def good_for(provider):
    return good_message if provider == "anthropic" else good


def failing_first(faults, otherwise=good):
    faults = list(faults)
    return lambda request: faults.pop(0) if faults else otherwise(request)


def failing_on_limits(fault, otherwise=good):
    return lambda request: fault if "64 octets" in request.prompt else otherwise(request)


def count(tmp_path):
    return len(read_lines(tmp_path / "c.jsonl"))


def test_openai_request(cc, serve, tmp_path):
    server = serve(good)
    variables = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": server.url + "/v1/"}
    done = cc(*EXTRACT, "--provider", "openai", "--model", "m", **variables)
    request = server.requests[0]
    assert request.path == "/v1/chat/completions"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert set(request.json) == {"model", "max_completion_tokens", "messages", "response_format"}
    wanted = request.json["response_format"]["json_schema"]
    assert wanted["strict"]
    for shape in (wanted["schema"], wanted["schema"]["properties"]["constraints"]["items"]):
        assert (shape["type"], shape["additionalProperties"]) == ("object", False)
        assert shape["required"] == list(shape["properties"])
    assert "1 call, 1000 prompt tokens, 50 reply tokens" in done.stdout
    assert count(tmp_path) == CONSTRAINTS
    assert not any(KEY in f.read_text() for f in tmp_path.rglob("*") if f.is_file())


def test_anthropic_request(cc, serve, tmp_path):
    server = serve(good_message)
    done = cc(*EXTRACT, *server.options("anthropic"), ANTHROPIC_API_KEY=KEY, OPENAI_API_KEY="no")
    request = server.requests[0]
    assert request.path == "/v1/messages"
    assert request.headers["x-api-key"] == KEY
    assert request.headers["anthropic-version"] == "2023-06-01"
    assert "Authorization" not in request.headers
    assert set(request.json) == {"model", "max_tokens", "system", "messages"}
    assert "3500 prompt tokens, 150 reply tokens" in done.stdout
    assert count(tmp_path) == CONSTRAINTS


@pytest.mark.parametrize("provider", ["llama.cpp", "ollama", "vllm"])
def test_local_server_request(cc, serve, provider):
    server = serve(good)
    cc(*EXTRACT, *server.options(provider), OPENAI_API_KEY=KEY)
    request = server.requests[0]
    own = {"reasoning_effort"} if provider == "ollama" else set()
    assert set(request.json) == {"model", "max_tokens", "messages", "response_format"} | own
    assert '{"constraints": [{"sentence"' in request.prompt
    assert "Authorization" not in request.headers


@pytest.mark.parametrize(
    ("provider", "answer", "status", "shown"),
    [
        ("openai", openai_error(401, f"Incorrect API key: {KEY}."), 2, "Incorrect API key: [key]."),
        ("openai", openai_error(400, "Unsupported \x1b[2J"), 2, "Unsupported \\x1b[2J"),
        ("openai", openai_error(429, "Over quota", "insufficient_quota"), 3, "Over quota"),
        ("anthropic", anthropic_error(401, "authentication_error", "bad key"), 2, "bad key"),
    ],
)
def test_lasting_errors_end_after_one_request(cc, serve, provider, answer, status, shown):
    server = serve(lambda _: answer)
    done = cc(*EXTRACT, *server.options(provider), status=status, OPENAI_API_KEY=KEY)
    assert shown in done.stderr
    assert KEY not in done.stderr
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("provider", "fault", "least_wait"),
    [
        ("openai", openai_error(429, "Slow down", "requests", headers={"Retry-After": 2}), 2),
        ("openai", (502, b"<html>Bad gateway</html>"), 1),
        ("openai", DROP, 1),
        ("openai", broken_off(502, "Provider disconnected"), 1),
        ("vllm", completion('{"constraints": [{"sentence": "invalid_prompt', finish="abort"), 1),
        ("anthropic", anthropic_error(529, "overloaded_error", "Overloaded"), 1),
    ],
)
def test_passing_errors_are_tried_again(cc, serve, tmp_path, provider, fault, least_wait):
    server = serve(failing_first([fault], good_for(provider)))
    cc(*EXTRACT, *server.options(provider))
    first, second = server.requests[:2]
    assert first.prompt == second.prompt
    assert second.time - first.time >= least_wait
    assert count(tmp_path) == CONSTRAINTS


def test_an_outage_costs_one_batch_and_the_next_run_makes_it_up(cc, serve, tmp_path):
    server = serve(failing_on_limits(openai_error(500, "Oops", "server_error")))
    done = cc(*EXTRACT, *server.options(), "--attempts", 1, status=4)
    assert "extract-postcard-3: left for the next run: status 500: Oops" in done.stderr
    assert count(tmp_path) == CONSTRAINTS - 3
    server.respond = good
    cc(*EXTRACT, *server.options())
    assert (len(server.requests), count(tmp_path)) == (SECTIONS + 1, CONSTRAINTS)
    whole = (tmp_path / "c.jsonl").read_text()
    assert "0 calls" in cc(*EXTRACT, *server.options()).stdout
    assert (len(server.requests), (tmp_path / "c.jsonl").read_text()) == (SECTIONS + 1, whole)


@pytest.mark.parametrize(
    ("provider", "answer", "shown"),
    [
        ("openai", completion(None, refusal="I will not."), "refused: I will not."),
        ("openai", completion("", finish="content_filter"), "content_filter"),
        ("openai", completion("", finish="length"), "cut off"),
        ("openai", completion('{"constraints": [{"sentence": "A'), "not valid JSON"),
        ("openai", openai_error(400, "Flagged", code="invalid_prompt"), "Flagged"),
        ("openai", broken_off(403, "Flagged", reasons=["x"], flagged_input="y"), "403: Flagged"),
        ("openai", broken_off(400, "Provider returned error", raw="Why"), "error: Why"),
        ("anthropic", message("", "refusal", REFUSAL), r"refused: Looks like an attack. \(cyber\)"),
        ("anthropic", message("Not this.", "refusal"), "refused: Not this."),
        ("anthropic", message('{"constraints": [', stop="max_tokens"), "cut off"),
    ],
)
def test_a_useless_reply_loses_its_batch_until_the_next_run(
    cc, serve, tmp_path, provider, answer, shown
):
    server = serve(failing_on_limits(answer, good_for(provider)))
    done = cc(*EXTRACT, *server.options(provider), status=4)
    assert re.search(f"extract-postcard-3.*: given up: .*{shown}", done.stderr)
    assert "given up, with the causes above: 1" in done.stdout
    assert count(tmp_path) == CONSTRAINTS - 3
    server.respond, before = good_for(provider), len(server.requests)
    cc(*EXTRACT, *server.options(provider))
    assert (len(server.requests) - before, count(tmp_path)) == (1, CONSTRAINTS)


def test_a_model_that_answers_no_batch_is_a_failure(cc, serve):
    cc(*EXTRACT, *serve(lambda _: completion("No.")).options(), status=3)


def test_an_unreadable_reply_is_asked_for_again(cc, serve, tmp_path):
    server = serve(failing_first([completion("Gladly.")]))
    cc(*EXTRACT, *server.options(), "--section", 3)
    assert "could not be used: it holds no JSON object" in server.prompts[1]
    assert count(tmp_path) == 3


@pytest.mark.parametrize(
    "wrapping",
    [
        "Here {it} is [1]:\n```json\n%s\n```\nEnjoy {",
        '<think>{"constraints": [</think>%s',
        'You asked for {"constraints": []}. So: %s',
    ],
)
def test_prose_around_json(cc, serve, tmp_path, wrapping):
    server = serve(lambda request: completion(wrapping % json.dumps(extracted(request.prompt))))
    cc(*EXTRACT, *server.options())
    assert (len(server.requests), count(tmp_path)) == (SECTIONS, CONSTRAINTS)


OLLAMA_OVERFLOWS = [
    "the prompt is longer than the context length currently available to the model",
    "the input length exceeds the context length",
    "request (9000 tokens) exceeds the available context size (4096 tokens)",
]
LLAMA_OVERFLOW = {"code": 400, "message": "too big", "type": "exceed_context_size_error"}


@pytest.mark.parametrize(
    ("provider", "overflow", "options"),
    [
        ("llama.cpp", (400, {"error": LLAMA_OVERFLOW}), []),
        ("openai", openai_error(400, "Too long", code="context_length_exceeded"), []),
        ("openai", completion('{"constraints": [', finish="length"), []),
        ("anthropic", anthropic_error(400, "invalid_request_error", "prompt is too long"), []),
        ("ollama", completion({"constraints": []}, prompt_tokens=512), ["--context-tokens", 99999]),
        ("ollama", None, []),
        *[
            ("ollama", openai_error(400, text), ["--context-tokens", 99999])
            for text in OLLAMA_OVERFLOWS
        ],
        ("vllm", openai_error(400, "'max_tokens' or 'max_completion_tokens' is too large"), []),
    ],
)
def test_a_long_section_is_split_and_nothing_lost(cc, serve, tmp_path, provider, overflow, options):
    rules = [f"Field {n} MUST hold {'very ' * 30}few octets." for n in range(100)]
    (tmp_path / "long.md").write_text("# Fields\n\n" + "\n\n".join(rules))

    def respond(request):
        if len(rules_in(request.prompt)) > 60:
            return overflow
        reply = extracted(request.prompt)
        return message(reply) if provider == "anthropic" else completion(reply, prompt_tokens=4000)

    server = serve(respond)
    done = cc("extract", "long.md", *EXTRACT[2:], *server.options(provider), *options)
    assert "split, since" in done.stderr
    assert [line["sentence"] for line in read_lines(tmp_path / "c.jsonl")] == rules


def test_calls_in_flight_are_bounded(cc, serve):
    lock, flying, seen = threading.Lock(), [], []
    pairs = threading.Barrier(2, timeout=20)

    def respond(request):
        with lock:
            flying.append(request)
            seen.append(len(flying))
            is_first = len(seen) == 1
        if not is_first:
            pairs.wait()
            time.sleep(0.2)
        with lock:
            flying.remove(request)
        return good(request)

    cc(*EXTRACT, *serve(respond).options(), "--model-jobs", 2)
    assert max(seen) == 2


def test_dry_run_asks_and_writes_nothing(cc, serve, tmp_path):
    server = serve(good)
    done = cc(*EXTRACT, *server.options(), "--dry-run")
    assert not server.requests
    assert not list(tmp_path.iterdir())
    calls, tokens = map(int, re.search(r"(\d+) calls .* about (\d+) prompt", done.stdout).groups())
    cc(*EXTRACT, *server.options())
    size = sum(map(len, server.prompts))
    assert calls == len(server.requests)
    assert size / 5 < tokens < size / 3


def test_the_token_limit_stops_cleanly_and_resumes(cc, serve, tmp_path):
    server = serve(good)
    options = [*server.options(), "--max-reply-tokens", 300]
    done = cc(*EXTRACT, *options, "--max-tokens-total", 2500, status=4)
    assert "--max-tokens-total" in done.stdout
    assert len(server.requests) == 2
    cc(*EXTRACT, *options)
    assert (len(server.requests), count(tmp_path)) == (SECTIONS, CONSTRAINTS)


def test_an_interrupt_keeps_the_reply_in_flight(cc, serve, environment, tmp_path):
    started = threading.Event()

    def respond(request):
        started.wait()
        process.send_signal(signal.SIGINT)
        time.sleep(0.3)
        return good(request)

    server = serve(respond)
    command = [support.PROGRAM, *EXTRACT, *server.options()]
    process = subprocess.Popen(command, cwd=tmp_path, env=environment)
    started.set()
    assert process.wait() == 130
    server.respond = good
    cc(*EXTRACT, *server.options())
    assert len(server.requests) == SECTIONS


def test_files_provider(cc, tmp_path):
    options = ["--provider", "files", "--answers", "p", "--small-batches"]
    assert "5 prompts waiting" in cc(*EXTRACT, *options, status=4).stdout
    assert not (tmp_path / "c.jsonl").exists()
    for name in (tmp_path / "p/waiting.txt").read_text().splitlines():
        reply = json.dumps(extracted((tmp_path / name).read_text()), indent=1)
        saved = "\ufeff" + reply.replace("\n", "\r\n")
        (tmp_path / name.replace(".prompt.md", ".answer.json")).write_text(saved)
    cc(*EXTRACT, *options)
    assert count(tmp_path) == CONSTRAINTS
    assert (tmp_path / "p/waiting.txt").read_text() == ""


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        (["--provider", "other"], "must be one of"),
        (["--provider", "files"], "--answers"),
        (["--provider", "llama.cpp", "--dry-run"], "--model"),
        (["--model", "m"], "--provider"),
        (["--provider", "vllm", "--model", "m", "--effort", "", "--dry-run"], "--effort"),
        (["--section", "9"], "no such section"),
        (["--variant", "x"], "must be base"),
        (["--out", "absent/c.jsonl"], "No such file"),
    ],
)
def test_bad_options(cc, options, shown):
    assert shown in cc(*EXTRACT, *options, status=2).stderr
