"""Limits on money and tokens, unknown models, and what the cache keeps of a fault."""

import hashlib
import json
from pathlib import Path

import pytest
from llm.fakes import anthropic_error, completion, extracted, limit_of, message, openai_error
from llm.test_providers import (
    CONSTRAINTS,
    EXTRACT,
    KEY,
    SECTIONS,
    count,
    failing_first,
    good,
    good_for,
)

SPEND_CAP = {
    "type": "rate_limit_error",
    "message": "Spent",
    "details": {"error_code": "enforced_spend_limit_reached"},
}
ONLY_THOUGHT = completion("", finish="length")


def limits(server):
    return [limit_of(request) for request in server.requests]


def good_once(provider, fault):
    first = [good_for(provider)]
    return lambda request: first.pop()(request) if first else fault


@pytest.mark.parametrize(
    ("provider", "fault"),
    [
        *[
            ("anthropic", anthropic_error(400, "invalid_request_error", text))
            for text in (
                "You have reached your specified API usage limits.",
                "You have reached your specified workspace API usage limits.",
                "Your credit balance is too low to access the Anthropic API.",
            )
        ],
        ("anthropic", (429, {"type": "error", "error": SPEND_CAP})),
        ("anthropic", anthropic_error(402, "billing_error", "Spent")),
        ("openai", openai_error(429, "Spent", code="project_spend_limit_exceeded")),
        ("openai", openai_error(429, "Spent", code="organization_usage_limit_exceeded")),
        ("openai", openai_error(429, "Spent", code="credit_balance_exhausted")),
        ("openai", (200, {"error": {"code": 402, "message": "Spent"}})),
    ],
)
def test_a_spend_limit_ends_the_command_and_the_next_resumes(cc, serve, tmp_path, provider, fault):
    server = serve(good_once(provider, fault))
    done = cc(*EXTRACT, *server.options(provider), "--model-jobs", 1, status=3)
    assert fault[1]["error"]["message"] in done.stderr
    assert len(server.requests) == 2
    server.respond = good_for(provider)
    cc(*EXTRACT, *server.options(provider))
    assert (len(server.requests), count(tmp_path)) == (SECTIONS + 1, CONSTRAINTS)


@pytest.mark.parametrize(
    ("fault", "status", "requests"),
    [(openai_error(400, "In new words"), 2, 4), (ONLY_THOUGHT, 3, 5)],
)
def test_a_fault_that_keeps_coming_ends_the_command(cc, serve, fault, status, requests):
    server = serve(good_once("openai", fault))
    cc(*EXTRACT, *server.options(), "--model-jobs", 1, status=status)
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    ("provider", "thought"),
    [
        ("openai", ONLY_THOUGHT),
        ("anthropic", message("", stop="max_tokens")),
        ("llama.cpp", completion('<think>Perhaps {"constraints": [', finish="length")),
    ],
)
def test_reasoning_gets_more_room(cc, serve, tmp_path, provider, thought):
    server = serve(lambda r: thought if limit_of(r) < 40000 else good_for(provider)(r))
    cc(*EXTRACT, *server.options(provider))
    assert limits(server) == [32000] + [64000] * SECTIONS
    assert count(tmp_path) == CONSTRAINTS
    assert "0 calls" in cc(*EXTRACT, *server.options(provider)).stdout


@pytest.mark.parametrize(
    ("options", "sent"), [([], [32000, 64000]), (["--max-reply-tokens", 5000], [5000])]
)
def test_endless_reasoning_stops_early_with_advice(cc, serve, options, sent):
    server = serve(lambda _: ONLY_THOUGHT)
    done = cc(*EXTRACT, *server.options(), *options, status=3)
    assert "raise --max-reply-tokens or lower --effort" in done.stderr
    assert limits(server) == sent


def test_halving_that_does_not_help_stops_with_advice(cc, serve, tmp_path):
    (tmp_path / "long.md").write_text("# Fields\n\n" + "A field MUST be short.\n\n" * 3000)
    server = serve(lambda _: completion('{"constraints": [', finish="length"))
    done = cc("extract", "long.md", *EXTRACT[2:], *server.options("llama.cpp"), status=3)
    assert "raise --max-reply-tokens" in done.stderr
    assert len(server.requests) == 12


@pytest.mark.parametrize(
    ("provider", "status", "text"),
    [
        (
            "vllm",
            400,
            "'max_tokens' or 'max_completion_tokens' is too large: {}. This model's maximum "
            "context length is 16384 tokens and your request has 602 input tokens",
        ),
        (
            "vllm",
            400,
            "This model's maximum context length is 16384 tokens. However, you requested {} "
            "output tokens and your prompt contains 602 input tokens",
        ),
        (
            "vllm",
            400,
            "maximum context length is 16384 tokens. (602 in the messages, {} in the completion)",
        ),
        (
            "vllm",
            400,
            "max_tokens={} cannot be greater than max_model_len=16384. "
            "Please request fewer output tokens.",
        ),
        (
            "openai",
            400,
            "max_tokens is too large: {}. This model supports at most 8192 completion tokens",
        ),
        ("openai", 429, "Limit 10000, Requested {}. The input or output tokens must be reduced"),
        (
            "openai",
            400,
            "maximum context length is 16384 tokens. (602 of text input, {} in the output)",
        ),
        (
            "anthropic",
            400,
            "max_tokens: {} > 8192, which is the maximum allowed number of output tokens",
        ),
        ("anthropic", 400, "input length and `max_tokens` exceed context limit: 602 + {} > 16384"),
    ],
)
def test_a_refused_limit_is_lowered_and_no_prompt_split(
    cc, serve, tmp_path, provider, status, text
):
    def respond(request):
        if limit_of(request) <= 8192:
            return good_for(provider)(request)
        if provider == "anthropic":
            return anthropic_error(status, "invalid_request_error", text.format(limit_of(request)))
        return openai_error(status, text.format(limit_of(request)))

    server = serve(respond)
    done = cc(*EXTRACT, *server.options(provider), "--attempts", 1)
    assert limits(server)[:3] == [32000, 16000, 8000]
    assert limits(server).count(32000) == 1
    assert (len(set(server.prompts)), count(tmp_path)) == (SECTIONS, CONSTRAINTS)
    assert "5 calls" in done.stdout


def test_a_small_total_budget_lowers_the_default_limit(cc, serve):
    server = serve(good)
    cc(*EXTRACT, *server.options(), "--max-tokens-total", 25000)
    assert limits(server) == [16000] * SECTIONS


@pytest.mark.parametrize(
    ("provider", "key", "value"),
    [
        ("openai", "reasoning_effort", "low"),
        ("ollama", "reasoning_effort", "low"),
        ("anthropic", "output_config", {"effort": "low"}),
    ],
)
def test_each_effort_has_its_own_replies(cc, serve, provider, key, value):
    server = serve(good_for(provider))
    for effort in ("low", "high", "low"):
        cc(*EXTRACT, *server.options(provider), "--effort", effort)
    assert server.requests[0].json[key] == value
    assert len(server.requests) == 2 * SECTIONS


def test_ollama_thinks_only_if_it_has_the_room(cc, serve):
    server = serve(good)
    options = [*server.options("ollama"), "--section", 3]
    cc(*EXTRACT, *options, "--reply-cache", "a")
    cc(*EXTRACT, *options, "--reply-cache", "b", "--context-tokens", 32768)
    small, large = server.requests
    assert (small.json["reasoning_effort"], "reasoning_effort" in large.json) == ("none", False)
    assert 2000 < limit_of(small) < 4096 - len(small.prompt) / 4
    assert 25000 < limit_of(large) < 32768 - len(large.prompt) / 4


def test_following_the_advice_pays_only_for_what_was_cut_off(cc, serve, tmp_path):
    cut = completion('{"constraints": [', finish="length")
    server = serve(lambda r: cut if "64 octets" in r.prompt and limit_of(r) < 999 else good(r))
    cc(*EXTRACT, *server.options(), "--max-reply-tokens", 300, status=4)
    first, before = next(p for p in server.prompts if "64 octets" in p), len(server.requests)
    cc(*EXTRACT, *server.options(), "--max-reply-tokens", 3000, "--effort", "low")
    assert (server.prompts[before:], count(tmp_path)) == ([first], CONSTRAINTS)


@pytest.fixture
def as_released(tmp_path):
    """Options under which today's prompts are also those of version 0.1.0."""
    (tmp_path / "own").mkdir()
    (tmp_path / "own/extract.md").write_text("Rules.\n## Text\n{{items}}\n## Reply\n")
    (tmp_path / "own/retry.md").write_text("{{complaint}}")
    return ["--prompts", "own"]


def closed_object(**keys):
    return {
        "type": "object",
        "properties": keys,
        "required": [*keys],
        "additionalProperties": False,
    }


def released_body(prompt, limit):
    """What version 0.1.0 sent a local model for `extract`. It must not follow today's request."""
    classes = "range size format dependency presence enumeration ordering cross-field"
    keys = {"sentence": {"type": "string"}, "class": {"type": "string", "enum": classes.split()}}
    schema = closed_object(constraints={"type": "array", "items": closed_object(**keys)})
    return {
        "model": "m",
        "max_tokens": limit,
        "messages": [{"role": "user", "content": prompt}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": schema},
        },
    }


def keep_as_released(folder, server, request, limit, kind, text):
    """Version 0.1.0 named a reply for its address and whole request."""
    body = released_body(request.prompt, limit)
    key = (
        f"{server.url}{request.path}\n{json.dumps(body, separators=(',', ':'), ensure_ascii=False)}"
    )
    folder.mkdir(exist_ok=True)
    name = hashlib.sha256(key.encode()).hexdigest()[:32]
    (folder / f"{name}.json").write_text(json.dumps({"label": "x", "kind": kind, "text": text}))


@pytest.mark.parametrize(
    ("provider", "limit", "options"),
    [
        ("vllm", 16000, []),
        ("vllm", 16000, ["--effort", "low", "--max-reply-tokens", 50000]),
        ("vllm", 700, ["--max-reply-tokens", 700]),
        ("ollama", 1024, []),
    ],
)
def test_released_replies_are_found(cc, serve, tmp_path, as_released, provider, limit, options):
    server = serve(good)
    cc(*EXTRACT, *server.options(provider), *as_released)
    for request in server.requests:
        reply = json.dumps(extracted(request.prompt))
        keep_as_released(tmp_path / "old", server, request, limit, "complete", reply)
    cc(*EXTRACT, *server.options(provider), *options, *as_released, "--reply-cache", "old")
    assert (len(server.requests), count(tmp_path)) == (SECTIONS, CONSTRAINTS)


@pytest.mark.parametrize("kind", ["complete", "refused", "cut_off"])
def test_a_released_fault_is_told_once_and_then_asked_again(cc, serve, tmp_path, as_released, kind):
    first = completion(
        "" if kind == "complete" else "{", "stop" if kind == "complete" else "length"
    )
    server = serve(failing_first([first]))
    command = [*EXTRACT, *server.options("vllm"), "--section", 3, *as_released]
    cc(*command)
    for request in server.requests[: 1 if kind == "refused" else 2]:
        keep_as_released(tmp_path / "old", server, request, 16000, kind, "")
    assert "asks for them again" in cc(*command, "--reply-cache", "old", status=3).stdout
    assert len(server.requests) == 2
    cc(*command, "--reply-cache", "old")
    assert (len(server.requests), count(tmp_path)) == (3, 3)


@pytest.mark.parametrize(
    ("provider", "fault", "path"),
    [
        ("openai", openai_error(404, "No model m", code="model_not_found"), "/v1/models"),
        ("openai", openai_error(400, "m is not a valid model ID", code=400), "/v1/models"),
        ("anthropic", anthropic_error(404, "not_found_error", "model: m"), "/v1/models?limit=1000"),
        ("ollama", openai_error(404, "model 'm' not found", "not_found_error"), "/v1/models"),
        ("vllm", None, "/v1/models"),
    ],
)
def test_an_unknown_or_missing_model_lists_those_offered(cc, serve, provider, fault, path):
    listing = 200, {"data": [{"id": "small\x1b"}, {"id": "large"}]}
    server = serve(lambda request: listing if request.command == "GET" else fault)
    options = (
        server.options(provider) if fault else ["--provider", provider, "--base-url", server.url]
    )
    done = cc(*EXTRACT, *options, status=2, **{f"{provider.upper()}_API_KEY": KEY})
    assert "offers these for --model:\n  large\n  small\\x1b\n" in done.stderr
    assert (fault[1]["error"]["message"] if fault else "--model must") in done.stderr
    assert (len(server.requests), server.requests[-1].path) == (2 if fault else 1, path)
    assert KEY in str(server.requests[-1].headers)


def test_a_server_with_no_list_of_models_keeps_its_own_message(cc, serve):
    done = cc(*EXTRACT, *serve(lambda _: (404, b"Wrong path")).options(), status=2)
    assert "Wrong path" in done.stderr and "offers" not in done.stderr


def test_a_waiting_call_keeps_its_connection_alive(cc, serve):
    timers = []

    def respond(request):
        # Sending acknowledges the request, whose own timer would else be the one shown.
        request.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        ends = [
            f"0100007F:{port:04X}"
            for port in (request.client_address[1], request.server.server_port)
        ]
        rows = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
        timers.extend(row[5][:2] for row in rows if row[1:3] == ends)
        return good(request)

    cc(*EXTRACT, *serve(respond).options())
    assert set(timers) == {"02"}  # the kernel's number for the keep-alive timer
