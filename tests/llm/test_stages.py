import jsonschema
import pytest
from llm.fakes import (
    SPEC,
    completion,
    extracted,
    generated,
    ids_in,
    judged,
    openai_error,
    two_cases,
)
from support import bundled_cases, read_lines, write_lines

EXTRACT = ["extract", SPEC, "--driver", "smtp", "--out", "c.jsonl"]
GENERATE = ["generate", "c.jsonl", "--driver", "smtp", "--out", "cases.jsonl"]


def replying(make):
    return lambda request: completion(make(request.prompt))


def write_constraints(tmp_path, count):
    lines = [{"id": f"C{n + 1}", "section": "1", "sentence": f"Rule {n}."} for n in range(count)]
    write_lines(tmp_path / "c.jsonl", lines)


def test_only_verbatim_sentences_are_kept_once(cc, serve, tmp_path):
    quotations = [
        "A command line holds at most 512 octets.",
        "The part before the at sign\n   holds at most 64 octets.",
        "A command line holds  at most 512 octets.",
        "A command line holds at most 1000 octets.",
        "NOOP may carry one word, which the server MUST ignore.",
        "MUST",
    ]
    reply = {"constraints": [{"sentence": text, "class": "size"} for text in quotations] + [7]}
    done = cc(*EXTRACT, *serve(lambda _: completion(reply)).options(), "--section", 3)
    assert "dropped 4 not in the text and 1 repeated" in done.stdout
    assert [(c["id"], c["class"], c["sentence"]) for c in read_lines(tmp_path / "c.jsonl")] == [
        ("C1", "size", "The part before the at sign holds at most 64 octets."),
        ("C2", "size", "A command line holds at most 512 octets."),
    ]


def test_several_specifications_share_one_numbering(cc, tmp_path):
    (tmp_path / "more.txt").write_text("1. More\n\nA name MUST NOT be empty.\n")
    cc("extract", SPEC, "more.txt", *EXTRACT[2:])
    last = read_lines(tmp_path / "c.jsonl")[-1]
    assert (last["id"], last["spec"], last["section"]) == ("C6", "more", "1")


def test_implied_constraints_are_labelled_through_to_their_cases(cc, serve, tmp_path):
    implied = {"sentence": "A command line holds at most 512 octets.", "rule": "It is not empty."}

    def make(prompt):
        if "takes for granted" in prompt:
            return {"constraints": [implied]}
        return generated(prompt) if ids_in(prompt) else extracted(prompt)

    server = serve(replying(make))
    cc(*EXTRACT, *server.options(), "--section", 3, "--implied")
    cc(*GENERATE, *server.options())
    assert "only implies: It is not empty." in server.prompts[-1]
    labelled = [case["tag"] for case in read_lines(tmp_path / "cases.jsonl") if "implied" in case]
    assert labelled == ["C4_Positive", "C4_Negative"]


def test_cases_come_in_batches_of_five_with_their_sources(cc, serve, tmp_path):
    server = serve(replying(lambda p: generated(p) if ids_in(p) else extracted(p)))
    cc(*EXTRACT, *server.options())
    server.requests.clear()
    cc(*GENERATE, *server.options())
    assert [len(ids_in(prompt)) for prompt in server.prompts] == [5, 2]
    assert '"commands"' in server.prompts[0]
    case = read_lines(tmp_path / "cases.jsonl")[5]
    assert (case["test_id"], case["tag"], case["driver"]) == ("C3-2", "C3_Negative", "smtp")
    assert case["constraint"].startswith("The address after MAIL FROM MUST")
    assert [(c["spec"], c["section"]) for c in case["cites"]] == [
        ("postcard", "2.2"),
        ("postcard", "3"),
    ]


@pytest.mark.parametrize("driver", ["http", "smtp", "dns", "bgp", "quic"])
def test_the_reply_schema_lets_a_model_write_any_bundled_case(cc, serve, tmp_path, driver):
    write_constraints(tmp_path, 1)
    server = serve(lambda _: completion({"constraints": [{"id": "C1", "cases": []}]}))
    cc(*GENERATE, *server.options(), "--driver", driver)
    reply = server.requests[0].json["response_format"]["json_schema"]["schema"]
    jsonschema.Draft202012Validator.check_schema(reply)
    shape = reply["properties"]["constraints"]["items"]["properties"]["cases"]["items"]
    validator = jsonschema.Draft202012Validator(shape)
    for case in bundled_cases(driver)[::3]:
        written = {key: case[key] for key in shape["properties"] if key in case}
        validator.validate(written | {"tag": "Positive", "description": ""})
    assert not validator.is_valid({"tag": "Positive", "description": "", "colour": 1})


def test_an_invalid_case_goes_back_once_and_repeats_are_dropped(cc, serve, tmp_path):
    write_constraints(tmp_path, 1)
    first = [
        {"tag": "C9_negative", "commands": ["A\0A"], "control": True, "test_id": "mine"},
        {"tag": "Positive", "commands": [["A", {"hex": "0041"}]]},
        {"tag": "Positive", "commands": "NOOP"},
        {"tag": "Positive", "commands": ["B"], "expect": [{"colour": 1}], "level": "MUST"},
        {"commands": ["C"]},
    ]
    second = [
        {"tag": "Positive", "commands": ["NOOP"], "expect": [{"code": 250}], "level": "MUST"},
        {"tag": "Positive", "verbs": []},
    ]
    replies = [first, second]
    server = serve(lambda _: completion({"constraints": [{"id": "C1", "cases": replies.pop(0)}]}))
    done = cc(*GENERATE, *server.options())
    assert "3 invalid, 1 repaired, 1 repeated" in done.stdout
    for error in ("Error: commands: ", "colour: the driver observes no such field", "Error: tag: "):
        assert error in server.prompts[1]
    kept, mended = read_lines(tmp_path / "cases.jsonl")
    assert (kept["test_id"], kept["tag"], kept["commands"]) == ("C1-1", "C1_Negative", ["A\0A"])
    assert "control" not in kept
    assert (mended["test_id"], mended["expect"]) == ("C1-2", [{"code": 250}])


def test_a_generated_sweep_is_kept_whole_and_one_too_large_goes_back(cc, serve, tmp_path):
    write_constraints(tmp_path, 1)
    line = ["NOOP ", {"repeat": "a", "count": {"axis": "n"}}]
    cases = [
        {"tag": "Positive", "description": "", "commands": [line], "sweep": sweep}
        for most in (3, 4, 257)
        for sweep in [[{"axis": "n", "numbers": [{"min": 1, "max": most}]}]]
    ]
    replies = [cases, []]
    server = serve(lambda _: completion({"constraints": [{"id": "C1", "cases": replies.pop(0)}]}))
    cc(*GENERATE, *server.options())
    reply = server.requests[0].json["response_format"]["json_schema"]["schema"]
    jsonschema.validate({"constraints": [{"id": "C1", "cases": cases}]}, reply)
    assert "257 cases, more than the limit of 256" in server.prompts[1]
    kept = read_lines(tmp_path / "cases.jsonl")
    assert [case["sweep"] for case in kept] == [case["sweep"] for case in cases[:2]]


def test_a_path_from_a_model_cannot_leave_the_case(cc, serve, tmp_path):
    write_constraints(tmp_path, 1)
    case = {"tag": "Negative", "target": "/", "filesystem": {"files": ["../../escaped"]}}
    server = serve(lambda _: completion({"constraints": [{"id": "C1", "cases": [case]}]}))
    done = cc(*GENERATE, *server.options(), "--driver", "http")
    assert "Error: filesystem" in server.prompts[1]
    assert "0 model-written cases; 1 invalid, 0 repaired" in done.stdout


def test_missing_ids_are_asked_again_and_invented_ones_ignored(cc, serve, tmp_path):
    write_constraints(tmp_path, 3)

    def make(prompt):
        ids = [ids_in(prompt)[0], "C77"]
        return {"constraints": [{"id": id, "cases": two_cases(id)} for id in ids]}

    server = serve(replying(make))
    done = cc(*GENERATE, *server.options(), status=4)
    assert [ids_in(prompt) for prompt in server.prompts] == [["C1", "C2", "C3"], ["C2", "C3"]]
    assert "given up: it has no well-formed entry for C3" in done.stderr
    assert "1 constraint without a case" in done.stdout
    assert {case["tag"][:-9] for case in read_lines(tmp_path / "cases.jsonl")} == {"C1", "C2"}


def test_context_that_does_not_fit_is_left_out_openly(cc, serve, tmp_path):
    cc(*EXTRACT, "--section", "2.2")
    overflow = openai_error(400, "Too long", code="context_length_exceeded")
    server = serve(lambda r: overflow if "512" in r.prompt else completion(generated(r.prompt)))
    done = cc(*GENERATE, *server.options())
    assert "C1: to fit the model, it is shown without the sections that it cites" in done.stderr
    assert len(read_lines(tmp_path / "cases.jsonl")) == 4


def test_a_further_round_shows_splits_and_gaps(cc, serve, tmp_path, made_run):
    write_constraints(tmp_path, 3)
    run = made_run([{"test_id": f"C{n}-1", "tag": f"C{n}_Positive"} for n in (1, 2)])
    write_lines(run / "anomalies.jsonl", read_lines(run / "anomalies.jsonl")[:1])
    server = serve(replying(generated))
    cc(*GENERATE, *server.options(), "--after", run)
    (prompt,) = server.prompts
    assert ids_in(prompt) == ["C1", "C3"]
    assert '- postfix: answered {"code":501}' in prompt
    assert "It has no case yet." in prompt
    ids = [case["test_id"] for case in read_lines(tmp_path / "cases.jsonl")]
    assert ids == ["C1-1", "C2-1", "C1-2", "C1-3", "C3-1", "C3-2"]


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ({"id": "C2", "section": "1"}, "c.jsonl:2: sentence"),
        ({"id": "c1", "section": "1", "sentence": "s"}, "c.jsonl:2: id: c1 is used twice"),
        ({"id": "C2", "section": "1", "sentence": "s", "file": "gone.md"}, "c.jsonl:2: file: gone"),
    ],
)
def test_bad_constraints(cc, tmp_path, line, shown):
    write_lines(tmp_path / "c.jsonl", [{"id": "C1", "section": "1", "sentence": "s"}, line])
    assert shown in cc(*GENERATE, "--provider", "files", "--answers", "p", status=2).stderr


def test_own_prompts(cc, serve, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "braces.md").write_text("# One\n\nWrite {{driver}} here.\n")
    server = serve(lambda _: completion({"constraints": []}))
    command = ["extract", "braces.md", *EXTRACT[2:], *server.options(), "--prompts", "own"]
    (tmp_path / "own/extract.md").write_bytes(b"\xef\xbb\xbfFor {{driver}}:\r\n{{items}}")
    cc(*command)
    assert server.prompts[0].startswith("For smtp:\n<section")
    assert "Write {{driver}} here." in server.prompts[0]
    (tmp_path / "own/extract.md").write_text("{{items}} {{colour}}")
    assert "extract.md: line 1: {{colour}} has no value" in cc(*command, status=2).stderr


TAGS = ["C1_Positive", "c1_positive", "C1_Negative", "C2_Negative", "C3_Negative", "C3_Negative"]
CONFIDENCE = {"0": 8, "1": 10, "2": 8, "3": 7, "4": 2, "5": 9}


@pytest.fixture
def six_anomalies(made_run):
    cases = [{"test_id": n, "tag": tag, "expect": [{"code": 299}]} for n, tag in enumerate(TAGS)]
    return made_run(cases, findings=[[1, 0, 2], [3, 4, 5]])


@pytest.mark.parametrize(
    ("options", "batches", "at_threshold", "triaged"),
    [
        ([], [2], 1, [1]),
        (["--all"], [5, 1], 4, [1, 5, 2]),
        (["--all", "--threshold", 7], [5, 1], 5, [1, 5, 2, 3]),
    ],
)
def test_triage_by_tag(cc, serve, six_anomalies, options, batches, at_threshold, triaged):
    server = serve(replying(lambda prompt: judged(prompt, CONFIDENCE.get)))
    done = cc("analyze", six_anomalies, *server.options(), *options)
    assert [prompt.count("\nCase: ") for prompt in server.prompts] == batches
    assert '"code":299' not in server.prompts[0]
    lines = read_lines(six_anomalies / "analysis.jsonl")
    assert [line["test_id"] for line in lines if line["triaged"]] == triaged
    assert (lines[0]["model"], lines[0]["engine_score"]) == ("openai m", 4)
    assert all(line["finding"] == f"F{line['test_id'] // 3}" for line in lines)
    assert "model 10  engine  4  F0  case 1" in done.stdout
    funnel = done.stdout.split("triaged\n")[1].split()[:5]
    assert list(map(int, funnel)) == [3, 6, 6, at_threshold, len(triaged)]


def test_a_judgement_is_checked_and_stays_text(cc, serve, six_anomalies):
    def make(prompt):
        reply = judged(prompt, lambda id: 9 if id == "1" or "earlier reply" in prompt else 11)
        reply["anomalies"][0] |= {"comment": "\x1b[2JGone", "suspects": ["exim", "nobody"]}
        reply["anomalies"][0]["title"] = "A title"
        return reply

    server = serve(replying(make))
    done = cc("analyze", six_anomalies, *server.options())
    assert [prompt.count("\nCase: ") for prompt in server.prompts] == [2, 1]
    assert "\\x1b[2JGone" in done.stdout
    lines = read_lines(six_anomalies / "analysis.jsonl")
    assert lines[0]["title"] == "A title"
    assert [(line["confidence"], line["suspects"]) for line in lines] == [(9, ["exim"])] * 2


def test_a_target_that_failed_is_named_to_the_user_only(cc, serve, six_anomalies):
    (record,) = read_lines(six_anomalies / "run.json")
    record["targets"].append({"name": "mailpit", "driver": "smtp", "error": "It did not start."})
    write_lines(six_anomalies / "run.json", [record])
    server = serve(replying(judged))
    assert (
        "mailpit failed and was left out" in cc("analyze", six_anomalies, *server.options()).stdout
    )
    assert "mailpit" not in server.prompts[0]


def test_a_folder_that_is_no_run(cc, tmp_path):
    done = cc("analyze", tmp_path, "--provider", "files", "--answers", "p", status=2)
    assert "not a run folder" in done.stderr
