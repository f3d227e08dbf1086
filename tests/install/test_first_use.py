"""A user without root who has never run Podman."""

import subprocess
from pathlib import Path

import pytest
from support import PROGRAM

AS_USER = ["unshare", "--map-user=1000"]
SETTINGS = ".config/containers/storage.conf"
MINE = '[storage]\ndriver = "btrfs"\n'


@pytest.mark.parametrize(
    ("present", "seen"),
    [
        ("nothing", '[storage]\ndriver = "overlay"\n'),
        (SETTINGS, MINE),
        (".local/share/containers/storage/storage.lock", ""),
    ],
)
def test_overlay_is_chosen_before_podman_runs_and_only_for_a_new_user(tmp_path, present, seen):
    if Path("/etc/containers/storage.conf").exists() or subprocess.call([*AS_USER, "true"]):
        pytest.skip("needs user namespaces, and no storage settings for the whole machine")
    (tmp_path / present).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / present).write_text(MINE)
    podman = tmp_path / "podman"
    podman.write_text(f"#!/bin/sh\n[ -e ~/seen ] || cat ~/{SETTINGS} >~/seen\n")
    podman.chmod(0o755)
    variables = {"HOME": str(tmp_path), "PATH": f"{tmp_path}:/usr/bin:/bin"}
    subprocess.run([*AS_USER, PROGRAM, "targets"], env=variables, capture_output=True, check=True)
    assert (tmp_path / "seen").read_text() == seen
