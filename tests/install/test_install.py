"""The installed tree, moved away from where it was put."""

import os
import subprocess

import pytest
from pages import follow, walk_links
from support import BUILD, ROOT, Run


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
    for pattern in ("drivers/*/suite/*", "llm/prompts/*", "containers/*/target.json"):
        for source in ROOT.glob(pattern):
            installed = prefix / "lib/cornercase/share" / source.relative_to(ROOT)
            assert installed.read_bytes() == source.read_bytes()
    listed = {line.split()[0] for line in user("cornercase drivers").splitlines()}
    assert listed == {path.parent.name for path in ROOT.glob("drivers/*/CMakeLists.txt")}
    assert os.access(prefix / "share/cornercase/containers/base/debian-install", os.X_OK)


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


def test_the_manual_page_and_completion_know_every_command(prefix, user):
    def complete(*words):
        return user(f"""
            . '{prefix}/share/bash-completion/completions/cornercase'
            COMP_WORDS=({" ".join(words)}) COMP_CWORD={len(words) - 1}
            _cornercase cornercase {words[-1]} {words[-2]}
            echo "${{COMPREPLY[@]}}" """).split()

    commands = complete("cornercase", "''")
    page = (prefix / "share/man/man1/cornercase.1").read_text()
    assert "run" in commands
    assert [name for name in commands if f"\\fB{name}\\fR" not in page] == []
    assert complete("cornercase", "run", "--iso") == ["--isolate"]
    assert complete("cornercase", "targets", "ch") == ["check"]
    assert complete("cornercase", "run", "sm") == ["smtp"]


@pytest.mark.long
def test_the_debian_package_runs_where_it_is_unpacked(tmp_path):
    output("cpack", "-B", tmp_path, cwd=BUILD)
    (package,) = tmp_path.glob("cornercase_*.deb")
    assert "libjansson4" in output("dpkg-deb", "--field", package, "Depends")
    output("dpkg-deb", "--extract", package, tmp_path / "root")
    follow("docs/targets.md", tmp_path, tmp_path / "root/usr/bin")
    assert Run(tmp_path / "first").answers["dots", "mine"]["status_code"] == 200


@pytest.mark.long
def test_the_tutorial(prefix, tmp_path):
    follow("docs/tutorial.md", tmp_path, prefix / "bin")
    run = Run(tmp_path / "redis/first")
    for server in ("redis", "valkey"):
        assert run.answers["inline", server]["value"] == "PONG"
        assert run.answers["largest-step", server]["value"] == str(2**63 - 1)
        assert run.answers["step-too-large", server]["type"] == "error"
    assert [finding["test_ids"] for finding in run.findings] == [["library-name"]]
