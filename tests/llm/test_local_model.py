import json
import shutil
import subprocess
from pathlib import Path

import pytest
import support


@pytest.mark.long
@support.needs_shared
@pytest.mark.skipif(not shutil.which("micromamba"), reason="Ollama comes through micromamba")
def test_a_real_small_model_goes_through_every_stage(tmp_path):
    command = [Path(__file__).with_name("local_campaign.sh")]
    command += ["--offline", "--rfc-dir", support.SHARED / "data/rfc"]
    command += ["--out", tmp_path, "--reply-cache", tmp_path / "replies"]
    subprocess.run(command, check=True)

    replies = [json.loads(path.read_text()) for path in (tmp_path / "replies").iterdir()]
    stages = {reply["label"].split("-")[0] for reply in replies if reply["kind"] == "complete"}
    assert stages >= {"extract", "generate", "review", "analyze"}
    run = support.Run(tmp_path / "run")
    assert any(
        case["test_id"].startswith("C") for case in support.read_lines(run.path / "cases.jsonl")
    )
    funnel = json.loads((run.path / "funnel.json").read_text())
    assert funnel["judged"] == len({finding["lead"]["test_id"] for finding in run.findings}) > 0
