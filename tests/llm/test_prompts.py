"""What prompts show, and what they spare."""

import json
import re
import tempfile
from pathlib import Path

import jsonschema
import pytest
from llm.fakes import SPEC, completion, extracted, generated, ids_in, message, two_cases
from support import SHARED, needs_shared, read_lines, write_lines

NOTHING = {"constraints": []}
MADE_UP_RFC = """\
Network Working Group                                          A. Nobody
Request for Comments: 9999

1.  Introduction

   Parcels are made up for this test.

2.  Terminology

   The key words "MUST" and "SHOULD" have their usual meaning.

3.  Labels

   All that follows holds for either side of a parcel.

3.1.  Weight

   The weight label is a number of grams.

4.  Transport

   Parcels travel by road.

   A weight label that is malformed MUST be answered with a refusal.

5.  IANA Considerations

   There is a registry.

5.1.  Colours

   The registry of colours is empty.

5.2.  Stamps

   A stamp of zero MUST NOT be sent.
"""


@pytest.fixture
def rfc(tmp_path):
    (tmp_path / "rfc9999.txt").write_text(MADE_UP_RFC)
    return ["--rfc-dir", tmp_path, "--driver", "smtp"]


def sections_in(prompt):
    return re.findall(r'<section spec=".*" number="(.*)">', prompt)


@pytest.mark.parametrize(
    ("options", "asked"),
    [
        ([], "3 3.1 4 5.2"),
        (["--section", 1], "1"),
        (["--variant", "scr"], "1 2 3 3.1 4 5 5.1 5.2"),
    ],
)
def test_boilerplate_is_skipped_unless_it_requires_something(cc, serve, rfc, options, asked):
    server = serve(lambda _: completion(NOTHING))
    cc("extract", 9999, "--out", "c.jsonl", *rfc, *server.options(), *options)
    assert sorted(sections_in(prompt)[0] for prompt in server.prompts) == asked.split()


def generation_prompt(cc, serve, tmp_path, cite, *options):
    write_lines(tmp_path / "c.jsonl", [{"id": "C1", "sentence": "A rule.", **cite}])
    server = serve(lambda _: completion({"constraints": [{"id": "C1", "cases": []}]}))
    cc("generate", "c.jsonl", "--out", "cases.jsonl", *server.options(), *options)
    return server.prompts[0]


def test_a_constraint_comes_with_the_rules_that_govern_it(cc, serve, tmp_path, rfc):
    cite = {"rfc": 9999, "section": "3.1"}
    prompt = generation_prompt(cc, serve, tmp_path, cite, *rfc)
    assert sections_in(prompt) == ["3.1", "3", "4"]
    assert "that is malformed MUST" in prompt and "by road" not in prompt
    assert sections_in(generation_prompt(cc, serve, tmp_path, cite, *rfc, "--variant", "scr")) == [
        "3.1"
    ]


def test_every_condition_that_a_prompt_teaches_is_accepted(cc, serve, tmp_path):
    prompt = generation_prompt(cc, serve, tmp_path, {"section": "1"}, "--driver", "dns")
    lesson = prompt.split("A condition may stand")[1].split("\n\n")[0]
    record = {"all": [{"matches": "^a"}, {"any": [{"has": "A"}, {"lacks": "B"}]}]}
    reply = {"answer": {"every": record}, "edns_version": {"min": 0}, "aa": {"absent": True}}
    assert set(re.findall(r'`\{"(\w+)"', lesson)) <= set(re.findall(r"'(\w+)'", str(reply)))
    case = {"tag": "Positive", "origin": "a.", "zone": "", "queries": [{"name": "a.", "type": "A"}]}
    case |= {"expect": [{"responses": [reply]}], "level": "MUST", "if_offered": {"responses": [{}]}}
    server = serve(lambda _: completion({"constraints": [{"id": "C1", "cases": [case]}]}))
    cc("generate", "c.jsonl", "--out", "cases.jsonl", "--driver", "dns", *server.options())
    (kept,) = read_lines(tmp_path / "cases.jsonl")
    assert (kept["expect"], kept["if_offered"]) == (case["expect"], case["if_offered"])


def test_only_writing_cases_takes_the_whole_schema(cc, serve, tmp_path):
    server = serve(lambda _: completion(NOTHING))
    cc("extract", SPEC, "--section", 3, "--driver", "dns", "--out", "c.jsonl", *server.options())
    whole = generation_prompt(cc, serve, tmp_path, {"section": "1"}, "--driver", "dns")
    assert "transport" in server.prompts[0] and '"udp"|"tcp"' not in server.prompts[0]
    assert '  - transport ("udp"|"tcp", default "udp"): ' in whole


def test_anthropic_is_told_to_cache_what_the_prompts_share(cc, serve):
    def respond(request):
        status, body = message(extracted(request.prompt))
        body["usage"] |= {"cache_creation_input_tokens": 20, "cache_read_input_tokens": 300}
        return status, body

    server = serve(respond)
    command = [
        "extract",
        SPEC,
        "--driver",
        "smtp",
        "--out",
        "c.jsonl",
        *server.options("anthropic"),
    ]
    done = cc(*command)
    (shared,) = server.requests[0].json["system"]
    assert shared["cache_control"] == {"type": "ephemeral"} and "Reply with" in shared["text"]
    for request in server.requests:
        assert request.json["system"] == [shared]
        assert request.json["messages"][0]["content"].startswith("\n## Text\n")
    assert "5100 prompt tokens" in done.stdout and "cached 1500 of" in done.stdout
    cc(*command, "--section", 3)
    assert len(server.requests) == 5


def test_prompts_differ_only_from_their_sections_on(cc, serve, tmp_path):
    lines = [{"id": f"C{n}", "section": "1", "sentence": f"Rule {n}."} for n in range(6)]
    write_lines(tmp_path / "c.jsonl", lines)
    server = serve(lambda request: completion(generated(request.prompt)))
    cc("generate", "c.jsonl", "--driver", "smtp", "--out", "cases.jsonl", *server.options())
    (shared,) = {prompt.split("## Sections")[0] for prompt in server.prompts}
    assert "## Reply" in shared and all(p.endswith(".\n") for p in server.prompts)


def reply_schema(cc, serve, tmp_path, provider, *options):
    write_lines(tmp_path / "c.jsonl", [{"id": "C1", "section": "1", "sentence": "A rule."}])
    server = serve(lambda _: completion({"constraints": [{"id": "C1", "cases": []}]}))
    cc(
        "generate",
        "c.jsonl",
        "--driver",
        "smtp",
        "--out",
        "out",
        *server.options(provider),
        *options,
    )
    return server.requests[0].json["response_format"]["json_schema"]["schema"]


@pytest.mark.parametrize("provider", ["llama.cpp", "openai"])
def test_only_a_local_model_is_held_to_its_batchs_ids(cc, serve, tmp_path, provider):
    fits = jsonschema.Draft202012Validator(reply_schema(cc, serve, tmp_path, provider)).is_valid
    assert fits({"constraints": [{"id": "C1", "cases": []}]})
    assert fits({"constraints": [{"id": "C2", "cases": []}]}) == (provider == "openai")


def test_a_local_model_can_write_conditions_but_invent_no_field(cc, serve, tmp_path):
    validator = jsonschema.Draft202012Validator(reply_schema(cc, serve, tmp_path, "llama.cpp"))

    def fits(*expect, **keys):
        case = two_cases("a")[0] | keys | {"expect": list(expect), "level": "MUST"}
        return validator.is_valid({"constraints": [{"id": "C1", "cases": [case]}]})

    assert fits(
        {"code": {"min": 500}, "replies": [["250 OK"], {"has": "a"}]}, {"outcome": "closed"}
    )
    assert fits({"replies": {"every": {"has": "250"}}})
    assert not fits({"replies": [{"colour": 1}]})
    assert not fits({"code": {"min": {}}})
    assert fits(if_offered={"code": 250}) and not fits(if_offered={"colour": 1})


@pytest.mark.parametrize(("room", "is_free"), [(2000, False), (8000, True)])
def test_a_local_model_with_little_room_writes_one_plain_case(cc, serve, tmp_path, room, is_free):
    schema = reply_schema(cc, serve, tmp_path, "llama.cpp", "--max-reply-tokens", room)
    case = two_cases("a")[0] | {"expect": [], "level": "MAY"}

    def fits(*cases):
        reply = {"constraints": [{"id": "C1", "cases": list(cases)}]}
        return jsonschema.Draft202012Validator(schema).is_valid(reply)

    assert fits(case)
    wordy = fits(case, case), fits(case | {"sweep": []}), fits(case | {"description": "a" * 300})
    assert wordy == (is_free,) * 3


def test_a_local_servers_schema_has_each_part_once(cc, serve, tmp_path):
    """Ollama dies on the grammar of a schema that is spelled out in full."""
    text = json.dumps(reply_schema(cc, serve, tmp_path, "vllm"))
    assert text.count('"lacks"') == text.count('"repeat": {') == 1


@pytest.mark.parametrize(
    ("provider", "options", "batches"),
    [
        ("openai", [], ["3 3.1 4 5.2"]),
        ("openai", ["--small-batches"], ["3", "3.1", "4", "5.2"]),
        ("openai", ["--variant", "scr", "--section", 3], ["3", "3.1"]),
        ("llama.cpp", [], ["3", "3.1", "4", "5.2"]),
    ],
)
def test_short_sections_share_a_paid_call(cc, serve, tmp_path, rfc, provider, options, batches):
    server = serve(lambda request: completion(extracted(request.prompt)))
    command = ["extract", 9999, "--out", "c.jsonl", *rfc, *server.options(provider, joined=True)]
    for _ in range(2):
        cc(*command, *options)
    assert sorted(" ".join(sections_in(prompt)) for prompt in server.prompts) == batches
    sections = [found["section"] for found in read_lines(tmp_path / "c.jsonl")]
    assert sections == ([] if "scr" in options else ["4", "5.2"])


def test_a_joined_batch_ends_with_a_section_or_at_its_limit(cc, serve, tmp_path):
    sections = enumerate("1" * 10 + "2" * 10 + "3" * 30)
    lines = [{"id": f"C{n}", "section": section, "sentence": "A rule."} for n, section in sections]
    write_lines(tmp_path / "c.jsonl", lines)
    server = serve(lambda request: completion(generated(request.prompt)))
    cc("generate", "c.jsonl", "--driver", "smtp", "--out", "out", *server.options(joined=True))
    batches = {ids[0]: len(ids) for ids in map(ids_in, server.prompts)}
    assert batches == {"C0": 20, "C20": 25, "C45": 5}
    assert len(read_lines(tmp_path / "out")) == 100


def prompts_for(cc, tmp_path, *command):
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    options = ["--rfc-dir", SHARED / "data/rfc", "--offline", "--driver", "http", "--out", "out"]
    cc(*command, *options, "--provider", "files", "--answers", folder, status=4)
    return [path.read_text() for path in folder.glob("*.prompt.md")]


def texts_in(prompts):
    pattern = r'<section spec="RFC (\d+)" number="(.*?)">\n(.*?)</section>'
    return {
        (int(n), at): text for p in prompts for n, at, text in re.findall(pattern, p, re.DOTALL)
    }


@needs_shared
def test_no_section_with_a_requirement_is_spared(cc, tmp_path):
    rfcs = [path.stem[3:] for path in (SHARED / "data/rfc").glob("rfc*.txt")]
    asked = texts_in(prompts_for(cc, tmp_path, "extract", *rfcs))
    every = texts_in(prompts_for(cc, tmp_path, "extract", *rfcs, "--variant", "cr"))
    spared = {place: text for place, text in every.items() if asked.get(place) != text}
    keyword = re.compile(r'(?<!")\b(MUST|SHALL|SHOULD|REQUIRED|MAY)\b')
    assert spared and not [place for place, text in spared.items() if keyword.search(text)]
    listed = read_lines(SHARED / "data/http-requirements/requirements.jsonl")
    assert len(listed) == 370 and all((9110, each["section"]) in asked for each in listed)


@needs_shared
def test_joining_crowds_out_no_governing_paragraph(cc, tmp_path):
    cc("extract", SHARED / "data/rfc/rfc9112.txt", "--driver", "http", "--out", "all.jsonl")
    write_lines(tmp_path / "c.jsonl", read_lines(tmp_path / "all.jsonl")[40:55])
    (joined,) = prompts_for(cc, tmp_path, "generate", "c.jsonl")
    small = prompts_for(cc, tmp_path, "generate", "c.jsonl", "--small-batches")
    assert len(small) == 3 and all("[...]" in prompt for prompt in small)
    assert {line for prompt in small for line in prompt.splitlines()} <= set(joined.splitlines())
    assert len(joined) < 0.7 * sum(map(len, small))
