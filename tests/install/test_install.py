"""The installed tree, moved away from where it was put."""

import os
import re
import shlex
import shutil
import subprocess

import pytest
from llm.fakes import Server, completion, extracted, ids_in, judged
from pages import follow, walk_links
from support import BUILD, ROOT, Run, read_lines


def output(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def user(prefix, tmp_path):
    path = {"PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}
    return lambda script: output("bash", "-eu", "-c", script, cwd=tmp_path, env=os.environ | path)


def test_all_data_is_there_and_no_link_leads_out(prefix, user):
    assert all(path.resolve().is_relative_to(prefix) for path in prefix.rglob("*"))
    for pattern in ("drivers/*/suite/*", "llm/prompts/**/*.md", "containers/*/target.json"):
        for source in ROOT.glob(pattern):
            installed = prefix / "lib/cornercase/share" / source.relative_to(ROOT)
            assert installed.read_bytes() == source.read_bytes()
    listed = {line.split()[0] for line in user("cornercase drivers").splitlines()}
    assert listed == {path.parent.name for path in ROOT.glob("drivers/*/README.md")}
    assert os.access(prefix / "share/cornercase/containers/base/debian-install", os.X_OK)


def test_a_running_program_finds_its_files_after_an_upgrade(prefix, user):
    printed = user(f"""
        program='{prefix}/lib/cornercase/cornercase'
        exec 3<"$program"
        cp "$program" "$program.new" && mv "$program.new" "$program"
        /proc/self/fd/3 drivers new line""")
    assert "Wrote line/driver.c" in printed


@pytest.mark.parametrize("place", ["share/doc/cornercase", "share/cornercase"])
def test_the_manual_is_whole_and_its_links_resolve(prefix, place):
    pages, broken = walk_links(prefix / place / "README.md")
    assert broken == []
    written = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("drivers/*/README.md")]
    reached = {page.relative_to(prefix / place) for page in pages}
    assert reached == {page.relative_to(ROOT) for page in written}


def test_a_new_driver_builds_and_passes_its_check(user):
    printed = user("""
        cornercase drivers new line && cd line
        cmake -S . -B build -DCMAKE_C_FLAGS='-Wall -Wextra -Werror' && cmake --build build
        cornercase drivers check build/line.so
        cornercase drivers show line --driver-path build""")
    assert printed.count(" ok (") == 5
    assert "request: bytes, required" in printed


def test_pkg_config_finds_the_header(prefix):
    path = {"PKG_CONFIG_PATH": str(prefix / "share/pkgconfig")}
    folder = output("pkg-config", "--variable=includedir", "cornercase", env=os.environ | path)
    assert os.path.samefile(folder.strip().replace("\\ ", " "), prefix / "include")


@pytest.fixture
def complete(prefix, user):
    def offered(*words):
        words = ["cornercase", *words]
        return user(f"""
            . '{prefix}/share/bash-completion/completions/cornercase'
            COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
            _cornercase cornercase {shlex.join([words[-1], words[-2]])}
            echo "${{COMPREPLY[@]}}" """).split()

    return offered


def test_the_manual_page_and_completion_know_every_command_and_option(prefix, user, complete):
    page = (prefix / "share/man/man1/cornercase.1").read_text().replace("\\-", "-")
    parts = dict(re.findall(r"^\.SS (\w+)$(.*?)(?=^\.S[SH])", page, re.M | re.S))
    commands = re.findall(r"^  (\w+) ", user("cornercase --help"), re.M)
    assert user("cornercase help run") == user("cornercase run --help")
    assert "run" in commands and complete("") == list(parts) == commands
    for command in commands:
        options = re.findall(r"^  (--\S+)", user(f"cornercase {command} --help"), re.M)
        assert options and complete(command, "--") == [*options, "--help"]
        assert re.findall(r"^\\fB(--\S+?)\\fR", parts[command], re.M) == options


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("--v", "--version"),
        ("targets ch", "check"),
        ("targets check smt", "smtpd"),
        ("targets new a --kind h", "host harness"),
        ("drivers show sm", "smtp"),
        ("run http sm", "smtp"),
        ("run --isolate sm", "smtp"),
        ("send sm", "smtp"),
        ("help rep", "replay report"),
        ("run --out sm", ""),
        ("run --fail-on n", "new none"),
        ("run --target-path mine --target mi", "mine"),
        ("campaign --provider o", "openai ollama"),
        ("extract --effort m", "minimal medium max"),
        ("campaign --variant sc", "sc scr"),
    ],
)
def test_completion_offers_values(user, complete, line, offered):
    user("cornercase targets new mine --driver smtp")
    assert complete(*line.split()) == offered.split()


@pytest.mark.long
def test_the_debian_package_runs_where_it_is_unpacked(tmp_path):
    output("cpack", "-B", tmp_path, cwd=BUILD)
    (package,) = tmp_path.glob("cornercase_*.deb")
    assert "libjansson4" in output("dpkg-deb", "--field", package, "Depends")
    output("dpkg-deb", "--extract", package, tmp_path / "root")
    follow("docs/targets.md", tmp_path, tmp_path / "root/usr/bin")
    assert Run(tmp_path / "first").answers["dots", "mine"]["status_code"] == 200


@pytest.mark.long
def test_the_http2_driver_needs_only_what_is_installed(user, tmp_path):
    parts = ["kit", "http-stream", "http2"]
    for part in [*parts, "http"]:
        shutil.copytree(ROOT / "drivers" / part, tmp_path / part)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(outside LANGUAGES C)\n"
        "find_package(cornercase REQUIRED)\nfind_package(PkgConfig REQUIRED)\n"
        "add_compile_definitions(_GNU_SOURCE)\n"
        + "".join(f"add_subdirectory({part})\n" for part in parts)
    )
    printed = user("""
        cmake -S . -B build -G Ninja && cmake --build build --target http2-driver
        cornercase drivers check build/http2.so""")
    assert printed.count(" ok (") == 5


@pytest.fixture(scope="module")
def tutorial(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    follow("docs/tutorial.md", folder, prefix / "bin")
    return folder / "redis"


@pytest.mark.long
def test_the_tutorial(tutorial):
    run = Run(tutorial / "first")
    for server in ("redis", "valkey"):
        assert run.answers["inline", server]["value"] == "PONG"
        assert run.answers["largest-step", server]["value"] == str(2**63 - 1)
        assert run.answers["step-too-large", server]["type"] == "error"
    assert [finding["test_ids"] for finding in run.findings] == [["library-name"]]


REQUESTS = {
    "A length MUST NOT be negative.": ["*1\r\n$4\r\nPING\r\n", "*1\r\n$-1\r\n"],
    "A library's name MUST NOT hold a space.": [
        "CLIENT SETINFO LIB-NAME a\r\n",
        "CLIENT SETINFO LIB-NAME 'a b'\r\n",
    ],
}


def scripted(request):
    if "## Anomalies" in request.prompt:
        return completion(judged(request.prompt))
    if not ids_in(request.prompt):
        return completion(extracted(request.prompt))
    entries = []
    for id in ids_in(request.prompt):
        rest = request.prompt.split(f"### {id} ")[1].split("\n#")[0]
        (pair,) = (pair for sentence, pair in REQUESTS.items() if sentence in rest)
        sides = zip(("Positive", "Negative"), pair, strict=True)
        cases = [{"tag": tag, "description": tag, "request": sent} for tag, sent in sides]
        entries.append({"id": id, "cases": cases})
    return completion({"constraints": entries})


@pytest.mark.long
def test_the_model_stages_take_the_tutorials_driver(prefix, tutorial):
    lengths, names = REQUESTS
    (tutorial / "resp.md").write_text(f"# 1. Lengths\n\n{lengths}\n\n# 2. Names\n\n{names}\n")
    (line,) = re.findall(
        r"^\$ cornercase (campaign .*) --provider files$",
        (ROOT / "docs/tutorial.md").read_text(),
        re.M,
    )
    model = Server(scripted)
    try:
        words = [*line.split(), *model.options(), "--reply-cache", "replies"]
        variables = os.environ | {"no_proxy": "127.0.0.1"}
        output(prefix / "bin/cornercase", *words, cwd=tutorial, env=variables)
    finally:
        model.close()

    assert all("One RESP request" in prompt for prompt in model.prompts)
    folder = tutorial / "campaign-resp"
    assert [row["sentence"] for row in read_lines(folder / "constraints.jsonl")] == [*REQUESTS]
    ids = {case["request"]: case["test_id"] for case in read_lines(folder / "cases.jsonl")}
    run = Run(folder / "run")
    types = {
        server: [run.answers[ids[sent], server]["type"] for sent in sum(REQUESTS.values(), [])]
        for server in ("redis", "valkey")
    }
    assert types == {
        "redis": ["simple", "error", "error", "error"],
        "valkey": ["simple", "error", "simple", "error"],
    }
    (analysis,) = read_lines(folder / "run/analysis.jsonl")
    assert analysis["test_id"] == ids[REQUESTS[names][0]] and analysis["triaged"]
