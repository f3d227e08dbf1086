"""The driver's oracle beside strict_reader.py, which was written from the RFC without it."""

import json
import random
import re
import subprocess

import pytest
from http_stream.streams import whole_stream
from http_stream.strict_reader import FLAWS, LENIENCIES, reading
from support import BUILD, bundled_cases

TOKENS = [b"\r", b"\n", b"\r\n", b"\0", b"\v", b"\xff", b"chunked", b"close", b"HTTP/1.0"]
TOKENS += [bytes([byte]) for byte in b' \t,;:="\\+-_x015']

# Where the oracle lets a server take what the second reader refuses, by the words of the trait.
LAXER = {
    "a bare CR": "2.2 lets any bare CR outside the content become a space",
    "a line that ends in a bare LF": "2.2 speaks of fields, and trailers are fields",
    "blank lines before it": "3 lets a recipient ignore white space before the request line",
    "another coding before chunked": "6.3 frames it by chunked; a server may know the coding",
    "chunked named twice": "6.1 binds only the sender",
    "a repeated Content-Length": "6.3 reads it as a list, which may have empty elements",
    "both Content-Length and Transfer-Encoding": "6.3 has the coding override any length",
    "nothing that bears on its framing": "the oracle does not judge URIs or values' control bytes",
}
# Nor does it judge them in these fields, whose traits have names of their own.
UNJUDGED_BYTE = re.compile(rb"\n(Expect|Upgrade):[^\r\n]*\v")
# Where a server may answer a request that neither reader has as whole.
UNSURE = {
    "Transfer-Encoding in HTTP/1.0": "6.1 lets it be processed, if the connection then closes",
    "its end still to come": "a server may answer once it has the content, before the trailers",
    "a trailer line that is not a field": "2.2 may let a line of bare CRs count as empty",
    "another coding before chunked": "the content that it decodes to is not known",
    "chunked named twice": "the same",
}


def mutated(stream, chance, others):
    for _ in range(chance.randint(1, 3)):
        at, lines = chance.randrange(len(stream) + 1), stream.splitlines(keepends=True)
        if chance.random() < 0.7:
            token = chance.choice([*TOKENS, b""])
            stream = stream[:at] + token + stream[at + chance.randrange(2) :]
        else:
            line, spliced = chance.randint(0, len(lines)), chance.choice(others).splitlines(True)
            lines[line : line + chance.randrange(2)] = chance.sample(spliced, min(1, len(spliced)))
            stream = b"".join(lines)
    return stream


@pytest.fixture(scope="module", params=[2000, pytest.param(60_000, marks=pytest.mark.long)])
def streams(request):
    cases = (case for case in bundled_cases("http-stream") if "upstream" not in case)
    written = [stream for stream in map(whole_stream, cases) if len(stream) < 500]
    chance = random.Random(1)
    return written + [
        mutated(chance.choice(written), chance, written) for _ in range(request.param)
    ]


def ask(questions):
    """For each stream with some readings: their faults, and the oracle's own reading."""
    lines = [
        json.dumps({"stream": stream, "readings": readings}, default=bytes.hex) + "\n"
        for stream, readings in questions
    ]
    said = subprocess.check_output([BUILD / "ask-oracle"], input="".join(lines), text=True)
    answers = [json.loads(line) for line in said.splitlines()]
    for answer in answers:
        answer["reading"] = tuple(tuple(map(bytes.fromhex, each)) for each in answer["reading"])
    return zip(questions, answers, strict=True)


def test_the_oracle_allows_each_lawful_reading(streams):
    choices = [(), LENIENCIES, *([name] for name in LENIENCIES)]
    questions = [(s, list({reading(s, choice) for choice in choices})) for s in streams]
    accused = [(s, answer["faults"]) for (s, _), answer in ask(questions) if any(answer["faults"])]
    assert accused == []


def test_what_the_oracle_takes_is_lawful_or_has_its_reason(streams):
    differences = []
    for (stream, _), answer in ask([(stream, []) for stream in streams]):
        ours, theirs = answer["reading"], reading(stream, LENIENCIES)
        refused_by_them = answer["traits"][len(theirs)] if len(theirs) < len(ours) else None
        has_reason = LAXER.keys() & (refused_by_them or LAXER) or UNJUDGED_BYTE.search(stream)
        if ours[: len(theirs)] != theirs or not has_reason:
            differences.append((stream, ours, theirs))
    assert differences == []


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flawed_reading_is_accused_unless_the_oracle_reads_the_same(streams, flaw):
    flawed = [(s, [found]) for s in streams if (found := reading(s, [flaw])) != reading(s)]
    answers = [(s, found, answer) for (s, [found]), answer in ask(flawed)]
    assert any(answer["faults"][0] for _, _, answer in answers)
    missed = [
        (stream, found)
        for stream, found, answer in answers
        if not answer["faults"][0]
        and found != answer["reading"][: len(found)]
        and b"0\r\n\r\r\n" not in stream  # 2.2 may let that line of bare CRs end the trailers
        and not UNSURE.keys() & set().union(*answer["traits"][len(found) - 1 :])
    ]
    assert missed == []
