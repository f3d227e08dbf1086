"""The first release's DNS and BGP suites on its targets: today's program beside that release."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

from measuring import row
from old_releases import old_release
from support import BUILD, PROGRAM, ROOT, Run

COMMIT = "3bfca9d"


def built_release():
    source = BUILD / f"release-{COMMIT}"
    if not source.exists():
        source.mkdir()
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", COMMIT])
        subprocess.run(["tar", "-xC", source], input=archive, check=True)
    subprocess.run([source / "dev", "build"], check=True)
    return source


def timed(program, suite, targets=()):
    """The whole command's seconds, and the targets that it ran."""
    named = [word for target in targets for word in ("--target", target)]
    with tempfile.TemporaryDirectory() as out:
        began = time.monotonic()
        command = [program, "run", suite, "--out", out, *named]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.monotonic() - began
        return seconds, [target["name"] for target in Run(Path(out)).record["targets"]]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("drivers", nargs="*", default=["dns", "bgp"])
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--built", type=Path, help="a checkout of the release that is built already")
options = parser.parse_args()
release = options.built or built_release()
for driver in options.drivers:
    released, suite = release / "build/cornercase", release / "drivers" / driver / "suite"
    subprocess.run([released, "targets", "build", driver], check=True, stdout=subprocess.DEVNULL)
    ours, peer = [], []
    for _ in range(options.rounds):
        seconds, names = timed(released, suite)
        peer.append(seconds)
        targets = list(map(old_release, names))
        subprocess.run([PROGRAM, "targets", "build", *targets], check=True, capture_output=True)
        ours.append(timed(PROGRAM, suite, targets)[0])
    row(f"The release's {driver.upper()} suite, the release", ours, peer, "s", inverse=True)
