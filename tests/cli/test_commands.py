import os
import pty
import re
import signal
import subprocess

import pytest
from fakes import ENGINE, containers_of, fake_target, ordinary_cases, smtp_case, start
from support import PROGRAM, Run, cornercase, run, run_arguments


def test_drivers_show_prints_the_case_format():
    shown = cornercase("drivers", "show", "smtp").stdout
    assert "commands: array of bytes, required" in shown and "code: integer or null" in shown


def test_targets_lists_what_is_built():
    cornercase("targets", "build", "smtpd")
    assert re.search(r"^smtpd +smtp +yes +built ", cornercase("targets").stdout, re.MULTILINE)


def test_an_image_is_built_once_until_its_files_change_or_it_is_removed(tmp_path):
    name = f"cached{os.getpid()}"
    where = fake_target(tmp_path, name, image=None)[:2]
    recipe = tmp_path / "targets" / name / "Containerfile"

    def builds():
        return f"Building the image {name}" in cornercase("targets", "build", name, *where).stderr

    recipe.write_text("ARG BASE\nFROM $BASE\nENV STEP=1\n")
    assert [builds(), builds()] == [True, False]
    recipe.write_text("ARG BASE\nFROM $BASE\nENV STEP=2\n")
    assert builds()
    assert "Removed 2 images" in cornercase("targets", "remove", name, *where).stdout
    assert "not built" in cornercase("targets", "list", name, *where).stdout


def test_a_target_has_no_network_but_loopback():
    devices = cornercase("targets", "shell", "smtpd", input="ls /sys/class/net").stdout.split()
    routes = cornercase("targets", "shell", "smtpd", input="cat /proc/net/route").stdout
    assert "lo" in devices and len(routes.splitlines()) <= 1


def test_doctor_names_the_command_that_mends():
    assert "MISSING" not in cornercase("doctor").stdout
    said = cornercase("doctor", env={"PATH": "/nonexistent"}, status=3).stdout
    assert "apt-get install runc podman" in said and "apt-get install mmdebstrap" in said


@pytest.fixture(scope="module")
def small_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    options = fake_target(folder, f"held{os.getpid()}")
    cases = [smtp_case(7, "NOOP", expect=[{"code": 500}])]
    return run(folder, cases, *options, "--fail-on", "any", status=1)


def test_the_printed_replay_command_works(small_run):
    command = re.search(r"^ +replay +(.*)$", small_run.stdout, re.MULTILINE)[1]
    shown = subprocess.run(f"{command} --hex", shell=True, capture_output=True, text=True).stdout
    assert "> 0000  4e 4f 4f 50 0d 0a" in shown and "In the run the same" in shown


def test_replay_names_an_unknown_id(small_run):
    assert 'no case or finding "8"' in cornercase("replay", small_run.path, 8, status=2).stderr


def test_hold_leaves_the_server_up_until_ctrl_c(small_run):
    engine = start(["replay", small_run.path, 7, "--hold"])
    shell = next(line for line in engine.stdout if line.startswith("A shell there"))
    assert any("server.py" in line for line in engine.stdout)
    probe = "import socket; print(socket.create_connection(('127.0.0.1', 10000)).recv(99))"
    inside = [ENGINE, "exec", shell.split()[-2], "python3", "-c", probe]
    assert "220 ready" in subprocess.run(inside, capture_output=True, text=True).stdout
    engine.send_signal(signal.SIGINT)
    engine.communicate(timeout=60)
    assert engine.returncode == 0 and containers_of(f"held{os.getpid()}") == []


def test_progress_shows_on_a_terminal_only(tmp_path, small_run):
    arguments = run_arguments(tmp_path, ordinary_cases(5), *fake_target(tmp_path, "shown"))
    reader, terminal = pty.openpty()
    subprocess.run([PROGRAM, *arguments], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"of 5 cases" in os.read(reader, 65536) and small_run.stderr == ""
    os.close(reader)
    os.close(terminal)


def test_a_reader_that_has_left_costs_no_file(tmp_path):
    cases = [smtp_case(n, "NOOP", expect=[{"code": 500}], tag=f"C{n}_Negative") for n in range(40)]
    options = ["--show", 40, "--write-baseline", tmp_path / "accepted"]
    reading, writing = os.pipe()
    os.close(reading)
    arguments = run_arguments(tmp_path, cases, *options, targets=["smtpd"])
    subprocess.run([PROGRAM, *arguments], stdout=writing, check=True)
    os.close(writing)
    assert (tmp_path / "accepted").exists()
    assert "usage" in Run(tmp_path / "run").record


def test_peak_memory_is_the_engines_own(tmp_path):
    parents = b"x" * (300 << 20)
    usage = run(tmp_path, ordinary_cases(1), targets=["smtpd"]).record["usage"]
    assert 1000 < usage["peak_memory_kb"] < len(parents) / 1024
