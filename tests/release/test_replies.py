"""What users paid a model for with a release is not paid for again, and nothing else silently."""

import json
import shutil
from pathlib import Path

import pytest
from llm.fakes import Server
from llm.test_campaign import scripted
from release.stored import CAMPAIGN, MODEL, MODEL_PORT
from release.test_stored import holds, home  # noqa: F401
from support import cornercase, read_lines

pytestmark = pytest.mark.usefixtures("home")
ANALYZE = ["analyze", "campaign/run", *MODEL]


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("OPENAI_API_KEY", "")
    server = Server(scripted, MODEL_PORT)
    yield server
    server.close()


def forget(label):
    (path,) = (p for p in Path("replies").iterdir() if json.loads(p.read_text())["label"] == label)
    path.unlink()


def test_an_analysis_is_repeated_from_its_run_alone(model):
    before = read_lines(Path("campaign/run/analysis.jsonl"))
    shutil.rmtree("replies")
    for _ in range(2):
        assert "This repeats what version 0.1.0 stored" in cornercase(*ANALYZE).stdout
    assert holds(read_lines(Path("campaign/run/analysis.jsonl")), before)
    assert not model.requests


def test_a_reply_that_may_be_another_runs_is_neither_used_nor_paid_again(model):
    Path("campaign/run/analysis.jsonl").unlink()
    assert "Add --ask-new" in cornercase(*ANALYZE, status=4).stdout
    assert not model.requests
    cornercase(*ANALYZE, "--ask-new")
    cornercase(*ANALYZE)
    assert len(model.requests) == 1


def test_an_interrupted_campaign_waits_for_leave_and_pays_only_for_the_rest(model):
    forget("extract-postcard-3")
    assert "Add --ask-new" in cornercase(*CAMPAIGN, status=4).stdout
    assert not model.requests
    cornercase("extract", "postcard.md", "--driver", "smtp", "--out", "c", *MODEL, "--ask-new")
    assert len(model.requests) == 1
    assert len(read_lines(Path("c"))) == 7


def test_another_model_gets_none_of_the_replies(model):
    cornercase("extract", "postcard.md", "--driver", "smtp", "--out", "c", *MODEL, "--model", "n")
    (prompt,) = model.prompts
    assert prompt.count("<section ") == 5


# The hashes in the names that version 0.1.0 gave this test's prompt.
PROMPT_HASHES = {
    "bgp": "40ac6d8f",
    "dns": "312151e2",
    "exec": "f669ff9d",
    "http": "081c180c",
    "quic": "1e43c1c8",
    "smtp": "17b2054e",
}


@pytest.mark.parametrize("driver", PROMPT_HASHES)
def test_an_answer_file_is_found_though_the_driver_has_grown(driver):
    Path("c").write_text('{"id": "C1", "section": "1", "sentence": "A rule."}')
    answer = Path(f"generate-C1-{PROMPT_HASHES[driver]}.answer.json")
    answer.write_text('{"constraints": [{"id": "C1", "cases": []}]}')
    options = ["--driver", driver, "--provider", "files", "--answers", ".", "--out", "cases"]
    assert "1 answer read, 0 prompts waiting" in cornercase("generate", "c", *options).stdout
