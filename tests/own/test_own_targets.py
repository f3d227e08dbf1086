"""Targets that need no container."""

import functools
import socket
import subprocess
from pathlib import Path

import pytest
from fakes import smtp_case, start, wait_until
from own.describing import at_port, describe, on_host
from pages import follow
from support import BUILD, Run, cornercase, run

NO_ENGINE = {"PATH": "/nowhere", "CORNERCASE_CONTAINER_ENGINE": ""}


def test_the_page_on_own_targets(tmp_path):
    assert "ok       control-1" in follow("docs/targets.md", tmp_path, BUILD)
    assert Run(tmp_path / "first").answers["dots", "mine"]["resolved_uri"] == "/a.txt"


def test_sanitizer_reports_are_crashes_though_the_server_lives(tmp_path):
    server, scratch = tmp_path / "server", tmp_path / "scratch"
    source = Path(__file__).with_name("mail_server.c")
    subprocess.run(["cc", "-g", "-fsanitize=address,undefined", source, "-o", server], check=True)
    scratch.mkdir()
    options = describe(tmp_path, "mine", **on_host("{{target_dir}}/../../server", "{{ports.main}}"))
    cases = [smtp_case("fits", "VRFY a"), smtp_case("long", "VRFY " + "a" * 20)]
    cases += [smtp_case("sum", "EXPN a"), smtp_case("after", "NOOP")]
    results = run(tmp_path, cases, *options, env=NO_ENGINE | {"TMPDIR": str(scratch)}).results
    outcomes = [results[case["test_id"], "mine"]["outcome"] for case in cases]
    assert outcomes == ["answered", "crashed", "crashed", "answered"]
    assert "heap-buffer-overflow" in results["long", "mine"]["notes"]["log"]
    assert "signed integer overflow" in results["sum", "mine"]["notes"]["log"]
    assert list(scratch.iterdir()) == []


def test_a_killed_engine_leaves_no_process_and_no_folder(tmp_path):
    scratch, pid = tmp_path / "scratch", tmp_path / "pid"
    scratch.mkdir()
    describe(tmp_path, "slow", **on_host("/bin/sh", "-c", f"echo $$ >{pid}; exec /bin/sleep 600"))
    engine = start(["targets", "check", tmp_path / "targets/slow"], env={"TMPDIR": str(scratch)})
    server = Path("/proc", wait_until(lambda: pid.exists() and pid.read_text().strip()))
    assert server.exists() and list(scratch.iterdir())
    engine.kill()
    engine.communicate()
    wait_until(lambda: not server.exists() and not list(scratch.iterdir()))


def test_a_running_server_takes_set_ups_only_if_it_has_them(tmp_path, web_server):
    options = describe(tmp_path, "bare", driver="http", **at_port(web_server))
    options += describe(tmp_path, "stocked", driver="http", has_setup=True, **at_port(web_server))
    request = {"driver": "http", "uri": {"authority": "example.test", "path": "/b.txt"}}
    cases = [
        {"test_id": 1, **request},
        {"test_id": 2, "filesystem": {"files": ["b.txt"]}, **request},
    ]
    answers = run(tmp_path, cases, *options, env=NO_ENGINE).answers
    assert answers[1, "bare"]["status_code"] == answers[2, "stocked"]["status_code"] == 200
    assert answers[2, "bare"] == {"outcome": "unsupported"}
    checked = cornercase("targets", "check", tmp_path / "targets/bare", env=NO_ENGINE)
    assert "skipped" in checked.stdout and "status_code 404" in checked.stdout
    assert "\nNext: cornercase run http --target-path " in checked.stdout


def test_check_says_what_is_wrong(tmp_path):
    cornercase("targets", "new", tmp_path / "unfilled", "--driver", "smtp", "--kind", "host")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        describe(tmp_path, "down", start_timeout_ms=100, **at_port(closed.getsockname()[1]))
        folders = [tmp_path / "unfilled", tmp_path / "targets/down"]
        said = cornercase("targets", "check", *folders, status=3).stderr
    assert "my-server: No such file" in said and "port is not open" in said


def test_check_points_at_what_a_description_lacks(tmp_path):
    describe(tmp_path, "hasty", **on_host("/bin/false") | {"roles": {"server": {"port": "a"}}})
    describe(tmp_path, "bare")
    check = functools.partial(cornercase, "targets", "check", cwd=tmp_path / "targets")
    assert 'no "probe" or "ready"' in check("./hasty", status=3).stdout
    assert "write ./hasty" in check("hasty", status=2).stderr
    said = check("./bare", status=3).stderr
    assert "bare/Containerfile is missing" in said and "Building" not in said


@pytest.mark.parametrize("name", ["mine/", "server-1.2", "exim@mine"])
def test_new_takes_the_names_that_a_target_can_have(tmp_path, name):
    cornercase("targets", "new", name, "--driver", "smtp", cwd=tmp_path)
    listed = cornercase("targets", "list", f"./{name}", cwd=tmp_path, env=NO_ENGINE).stdout
    assert listed.splitlines()[1].split()[0] == name.rstrip("/")


@pytest.mark.parametrize("kind", ["container", "image", "host", "harness"])
def test_a_new_description_loads_and_is_never_overwritten(tmp_path, kind):
    command = ["targets", "new", tmp_path / "mine", "--driver", "smtp", "--kind", kind]
    cornercase(*command)
    assert "My " in cornercase("targets", "list", tmp_path / "mine", env=NO_ENGINE).stdout
    assert "already exists" in cornercase(*command, status=2).stderr


@pytest.mark.parametrize(
    ("keys", "key"),
    [
        ({"kind": "cloud"}, "kind"),
        ({"kind": "host", "image": "a"}, "image"),
        ({"kind": "host", "files": {"../../a": "target.json"}}, "files"),
        ({"kind": "host", "roles": {"server": {"port": 2525}}}, "roles.server.port"),
        (at_port("main"), "roles.server.port"),
        ({"kind": "address", "processes": []}, "processes"),
    ],
)
def test_a_wrong_description_names_file_and_key(tmp_path, keys, key):
    describe(tmp_path, "wrong", **keys)
    said = cornercase("targets", "list", tmp_path / "targets/wrong", status=2).stderr
    assert "wrong/target.json:" in said and f" {key}: " in said


@pytest.mark.parametrize("name", ["stalwart", "technitium", "batfish"])
def test_the_list_says_what_has_not_been_run(name):
    row = cornercase("targets", "list", name, env=NO_ENGINE).stdout.splitlines()[1]
    assert row.split()[2] == "no" and "has not been run" in row
