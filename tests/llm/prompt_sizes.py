"""Prints the size of whole RFCs' prompts in kB, as a table for docs/models.md. No model is asked.

Usage: prompt_sizes.py PROGRAM RELEASE-PROGRAM. Set CORNERCASE_RFC_DIR to fetch no RFC.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

# Providers cache no beginning under 1,024 tokens, and a token of English is about four bytes.
LEAST_CACHED_SIZE = 4096
SPECIFICATIONS = {"5321": "smtp", "9110": "http", "9112": "http", "6891": "dns", "6793": "bgp"}


def sizes(program, *command):
    """The bytes of all the prompts, and those that a cache of their common beginning leaves."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--provider", "files", "--answers", folder, "--out", f"{folder}/out"]
        subprocess.run([program, *command, *options], stdout=subprocess.DEVNULL, check=False)
        prompts = [path.read_bytes() for path in Path(folder).glob("*.prompt.md")]
    total, shared = sum(map(len, prompts)), len(os.path.commonprefix(prompts))
    return total, total - (shared * (len(prompts) - 1) if shared >= LEAST_CACHED_SIZE else 0)


def stage_sizes(program, rfc, driver, constraints):
    return [
        sizes(program, "extract", rfc, "--driver", driver),
        sizes(program, "generate", constraints, "--driver", driver),
    ]


def main(program, release):
    for rfc, driver in SPECIFICATIONS.items():
        with tempfile.TemporaryDirectory() as folder:
            sentences = f"{folder}/constraints.jsonl"
            command = [program, "extract", rfc, "--driver", driver, "--out", sentences]
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            now, then = (stage_sizes(each, rfc, driver, sentences) for each in (program, release))
        row = [
            f"{a / 1000:.0f} of {b / 1000:,.0f}" for (a, _), (b, _) in zip(now, then, strict=True)
        ]
        (whole, uncached), (whole_then, uncached_then) = (
            map(sum, zip(*stages, strict=True)) for stages in (now, then)
        )
        shares = whole / whole_then, uncached / whole_then, uncached / uncached_then
        print(f"| {rfc}, `{driver}` |", " | ".join(row + [f"{each:.0%}" for each in shares]), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
