"""From four ordinary cases, a search finds planted flaws, each in about one finding."""

import shutil
import subprocess
import sys

import pytest
from explore.searching import FOUR, HERE, echo_server, explore, titles
from own.describing import describe, on_host
from support import ROOT, cornercase, run

pytestmark = pytest.mark.long

HIDDEN = [
    "length-unit-separator",
    "chunk-size-suffix",
    "name-soft-hyphen",
    "trailer-length",
    "long-name-cut",
]
STORE_FLAWS = ["tab-parts-words", "add-wraps", "long-key", "percent-in-value", "lower-case-del"]


def suspects(done):
    return {name for finding in done.findings for name in finding["targets"]}


def leads(search):
    return [finding["lead"] for finding in search.findings]


def test_flaws_that_the_suite_misses_are_found(tmp_path):
    servers = [*echo_server(tmp_path, "strict"), *echo_server(tmp_path, "flawed", *HIDDEN)]
    assert titles(run(tmp_path, "http-stream", *servers, name="suite")) == []
    search = explore(tmp_path, FOUR, *servers, "--cases", 100_000)
    assert suspects(search) == {"flawed"} and len(search.findings) <= 15
    singly = [word for flaw in HIDDEN for word in echo_server(tmp_path, flaw, flaw)]
    assert suspects(run(tmp_path, leads(search), *singly)) == set(HIDDEN), titles(search)


def test_only_feedback_reaches_a_flaw_that_is_three_steps_away(tmp_path):
    options = [*echo_server(tmp_path, "flawed", "old-keep-alive-wins"), "--cases", 15_000]
    found = titles(explore(tmp_path, FOUR, *options))
    assert found and all("keeps reading after a request with close" in title for title in found)
    assert all("HTTP/1.0" in title and "keep-alive" in title for title in found)
    assert titles(explore(tmp_path, FOUR, *options, "--no-feedback", name="blind")) == []


def store_driver(folder):
    """The driver that `drivers new` writes, with cases that share a server."""
    cornercase("drivers", "new", "store", cwd=folder)
    project = folder / "store"
    source = project / "driver.c"
    source.write_text(source.read_text().replace("host->share_with(plan, NULL);", ""))
    names = {"case.schema.json", "observation.schema.json", "controls.json"}
    (project / "embedded.h").write_text(
        "".join(
            f"static const char {name.replace('.', '_')}[] = "
            f"{{{','.join(map(str, (project / name).read_bytes()))},0}};\n"
            for name in names
        )
    )
    compiler = [shutil.which("cc"), "-shared", "-fPIC", f"-I{ROOT}/core/include"]
    subprocess.run([*compiler, source, "-o", project / "store.so"], check=True)
    return ["--driver-path", project]


def store(folder, name, *flaws):
    keys = on_host(sys.executable, "-B", HERE / "store_server.py", "{{ports.main}}", *flaws)
    return describe(folder, name, driver="store", concurrency=32, **keys)


def test_a_new_driver_needs_only_its_schemas_and_a_majority(tmp_path):
    requests = ["SET name value", "GET name", "DEL name", "ADD count 5"]
    seeds = [{"test_id": text, "request": text + "\r\n"} for text in requests]
    common = [*store_driver(tmp_path), *store(tmp_path, "one"), *store(tmp_path, "two")]
    search = explore(
        tmp_path, seeds, *common, *store(tmp_path, "flawed", *STORE_FLAWS), "--cases", 20_000
    )
    assert suspects(search) == {"flawed"} and len(search.findings) <= 15
    for flaw in STORE_FLAWS:
        alone = run(tmp_path, leads(search), *common, *store(tmp_path, flaw, flaw), name=flaw)
        assert suspects(alone) == {flaw}, titles(search)
