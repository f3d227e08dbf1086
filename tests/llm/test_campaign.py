"""Whole campaigns on real mail servers, with a scripted model."""

import json
import os
import re

import pytest
import support
from llm.fakes import SPEC, completion, extracted, ids_in, judged, rules_in
from support import read_lines

OPTIONS = [SPEC, "--driver", "smtp", "--target", "aiosmtpd", "--target", "opensmtpd"]
OPTIONS += ["--reply-cache", "replies"]


@pytest.fixture
def environment(environment):
    """Image builds keep their locks in the user's own cache."""
    return environment | {"XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", "")}


def cases_for(word):
    """These two servers differ on VRFY and agree on NOOP."""
    return [
        {"tag": "Positive", "description": "A name.", "commands": ["HELO a.test", f"VRFY {word}"]},
        {"tag": "Negative", "description": "A pause.", "commands": [f"HELO {word}.test", "NOOP"]},
    ]


def scripted(request):
    prompt = request.prompt
    if "## Anomalies" in prompt:
        return completion(judged(prompt))
    if "## Text to test" in prompt:
        rules = rules_in(prompt)
        entries = [{"sentence": rule, "cases": cases_for(f"n{len(rule)}")} for rule in rules]
    elif ids := ids_in(prompt):
        suffix = "b" if "a further round" in prompt else "a"
        entries = [{"id": id, "cases": cases_for(id + suffix)} for id in ids]
    else:
        return completion(extracted(prompt))
    return completion({"constraints": entries})


def test_a_campaign_of_two_rounds_repeats_at_no_cost(cc, serve, tmp_path):
    server = serve(scripted)
    command = ["campaign", *OPTIONS, *server.options(), "--rounds", 2]
    assert "5 calls to make" in cc(*command, "--dry-run").stdout
    assert not (tmp_path / "campaign-postcard").exists()
    cc(*command)
    run = tmp_path / "campaign-postcard/run"
    funnel = json.loads((run / "funnel.json").read_text())
    assert (funnel["constraints"], funnel["cases"], funnel["anomalies"]) == (7, 28, 14)
    assert funnel["judged"] == len(read_lines(run / "analysis.jsonl")) > 0
    assert "A scripted remark." in (run / "report.html").read_text()
    assert any("Split them: " in prompt for prompt in server.prompts)
    assert '<section spec="postcard"' in server.prompts[-1]

    calls, written = len(server.requests), (run / "results.jsonl").stat().st_mtime_ns
    cc(*command)
    assert (len(server.requests), (run / "results.jsonl").stat().st_mtime_ns) == (calls, written)


def test_the_ablation_takes_each_variant_its_own_way(cc, serve):
    server = serve(scripted)
    done = cc("ablation", *OPTIONS, *server.options(), "--section", 2)
    table = re.findall(r"^(\w+) +(\d+) +(\d+) +(\d+) +\d+$", done.stdout, re.MULTILINE)
    assert table == [(name, "3", "6", "3") for name in ("base", "s", "sc", "sr", "cr", "scr")]

    def seen(prompt):
        direct = "## Text to test" in prompt
        stage = "direct" if direct else "generate" if ids_in(prompt) else "extract"
        return stage, *re.findall(r'<section spec="postcard" number="(.*)">', prompt)

    assert sorted(map(seen, server.prompts)) == [
        ("direct", "2.1"),  # s, and sr from the cache
        ("direct", "2.1", "2.2"),  # base
        ("direct", "2.2"),  # s
        ("direct", "3", "2.2"),  # sr
        ("extract", "2.1"),  # sc and scr
        ("extract", "2.1", "2.2"),  # cr
        ("extract", "2.2"),
        ("generate", "2.1", "2.2"),  # sc
        ("generate", "2.1", "2.2", "3"),  # cr and scr
    ]


@pytest.mark.parametrize("mistake", [["--target", "absent"], ["--driver", "absent"]])
def test_a_mistyped_name_shows_before_any_call(cc, serve, mistake):
    server = serve(scripted)
    assert "absent" in cc("campaign", *OPTIONS, *server.options(), *mistake, status=2).stderr
    assert not server.requests


RFC_5321 = ["campaign", 5321, "--driver", "smtp", "--out", "made", "--offline"]
RFC_5321 += ["--rfc-dir", support.SHARED / "data/rfc"]
NOOP = ["--section", "4.1.1.9", "--target", "aiosmtpd", "--target", "smtpd"]


def test_with_no_model_and_no_grammar_the_search_starts_from_the_controls(cc, tmp_path):
    command = ["campaign", *OPTIONS, "--out", "made", "--explore", 1]
    printed = cc(*command).stdout
    assert "so the search starts from" in printed and "(5 sentences here with an" in printed
    results = tmp_path / "made/search/results.jsonl"
    written = results.stat().st_mtime_ns
    assert read_lines(results) and not (tmp_path / "made/run").exists()
    cc(*command)
    assert results.stat().st_mtime_ns == written


@pytest.mark.parametrize("option", [["--implied"], ["--rounds", 2], ["--variant", "s"]])
def test_an_option_that_only_a_model_can_follow_asks_for_one(cc, option):
    assert "this needs a model" in cc("campaign", *OPTIONS, *option, status=2).stderr


@support.needs_shared
def test_the_models_cases_are_read_again_and_run_with_the_grammars(cc, serve, tmp_path):
    def respond(request):
        if "## Cases to read" in request.prompt:
            entry = {"id": "C1-1", "reason": "No.", "also_allowed": [], "level": "none"}
            return completion({"cases": [entry]})
        if ids_in(request.prompt):
            case = cases_for("a")[1] | {"expect": [{"code": 299}], "level": "MUST"}
            return completion({"constraints": [{"id": "C1", "cases": [case]}]})
        return scripted(request)

    server = serve(respond)
    cc(*RFC_5321, *NOOP, *server.options(), "--reply-cache", "replies")
    own, *grammars = read_lines(tmp_path / "made/run/cases.jsonl")
    assert own["test_id"] == "C1-1" and {} in own["expect"]
    assert {case["cites"][0]["section"] for case in grammars} == {"4.1.1.9"}
    (change,) = read_lines(tmp_path / "made/review.jsonl")
    assert change["was"] == {"expect": [{"code": 299}], "level": "MUST"}
    assert "### grammar-" in server.prompts[-1] and len(server.prompts) == 4


@pytest.mark.long
@support.needs_shared
def test_a_whole_rfc_gives_findings_with_no_model(cc, tmp_path):
    assert "No model was used" in cc(*RFC_5321).stdout
    assert max(found["score"] for found in support.Run(tmp_path / "made/run").findings) >= 8
    assert read_lines(tmp_path / "made/search/results.jsonl")
