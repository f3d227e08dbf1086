"""The three forms of the command, as the tests call them."""

import json

from asyncio_harness import expand
from support import SHARED, cornercase, read_lines, write_lines

RFCS = ["--rfc-dir", SHARED / "data" / "rfc", "--offline"]


def saved(folder, text, name="own.abnf"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def names(*specs):
    return cornercase("grammar", *specs, "--list").stdout.split()


def labels(rule, *specs):
    """Whether each boundary string is valid, by its bytes. None is for a recipient only."""
    printed = cornercase("grammar", *specs, "--rule", rule, "--strings").stdout
    lines = [json.loads(line) for line in printed.split("\n")[:-1]]
    found = {expand(s["text"]): None if "recipient_only" in s else s["valid"] for s in lines}
    assert len(found) == len(lines) and all(line["why"] for line in lines)
    return found


def suite(folder, driver, *arguments, places=None):
    if places:
        arguments += ("--places", write_lines(folder / "places.jsonl", places))
    cornercase("grammar", *arguments, "--driver", driver, "--out", folder / "suite.jsonl")
    return read_lines(folder / "suite.jsonl")
