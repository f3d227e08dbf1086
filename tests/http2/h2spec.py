"""Runs h2spec, the usual tester of HTTP/2, on a bundled target."""

import os
import subprocess
from xml.etree import ElementTree

# The newest release that is a Go module.
MODULE = "github.com/summerwind/h2spec/cmd/h2spec@v2.2.1+incompatible"
SERVERS = ["nginx-h2", "go-h2", "nghttpd"]


def build(folder):
    subprocess.run(["go", "install", MODULE], env=os.environ | {"GOBIN": str(folder)}, check=True)
    return folder / "h2spec"


def verdicts(program, enter, port, timeout=1):
    """Whether each case that ran has passed, by a name such as http2/5.1/2."""
    report = program.with_name("h2spec.xml")
    # No time-out under a second can be given.
    options = ["--host=127.0.0.1", f"--port={port}", "--path=/content", f"--timeout={timeout}"]
    subprocess.run([*enter, program, *options, "--junit-report", report], capture_output=True)
    return {
        f"{suite.get('package')}/{number}": len(case) == 0
        for suite in ElementTree.parse(report).getroot()
        for number, case in enumerate(suite, 1)
        if case.find("skipped") is None
    }
