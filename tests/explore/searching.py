"""Targets on this folder's servers, and searches on them."""

import sys
from pathlib import Path

from own.describing import describe, on_host
from support import Run, cornercase, read_lines, run_arguments

HERE = Path(__file__).parent
FOUR = HERE / "four.jsonl"


def echo_server(folder, name, *switches, wrapper=()):
    """With no switch it is the strict server."""
    program = [*wrapper, sys.executable, "-B", HERE / "flawed_server.py"]
    keys = on_host(*program, "{{ports.main}}", *switches)
    return describe(folder, name, driver="http-stream", concurrency=32, **keys)


def explore_arguments(folder, suite, *options, **keywords):
    return ["explore", *run_arguments(folder, suite, *options, **keywords)[1:]]


def explore(folder, suite, *options, targets=(), name="search", **keywords):
    arguments = explore_arguments(folder, suite, *options, targets=targets, name=name)
    done = cornercase(*arguments, **keywords)
    return Run(folder / name, done.stdout, done.stderr)


def kept(search):
    return read_lines(search.path / "cases.jsonl")


def titles(search):
    return [finding["title"] for finding in search.findings]
