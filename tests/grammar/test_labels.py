"""The matcher's labels, held against PyPI's abnf."""

import importlib
import random

import abnf
import pytest
from grammar.asking import RFCS, labels, names, saved
from support import SHARED, cornercase, needs_shared, spread

SHORT_SAMPLE = 32


def fits(rule, text, encoding="latin-1"):
    try:
        rule.parse_all(text.decode(encoding))
    except (abnf.ParseError, UnicodeDecodeError):
        return False
    return True


def rules_from(lines):
    class Own(abnf.Rule):
        pass

    for line in lines:
        Own.create(line)
    return Own


def disagreements(rule, found, encoding="latin-1"):
    """The peer's lists are a sender's, so it refuses what is only for a recipient."""
    return [text for text, valid in found if fits(rule, text, encoding) != bool(valid)]


def random_term(draw, later, depth):
    kinds = ["text", "range", "name"] + ["sequence", "choice", "repeat", "option"] * (depth < 3)
    kind = draw.choice(kinds)
    if kind == "text":
        return draw.choice(['"a"', '"ab"', '%s"Ab"', '%i"b"', '"-"', "%d97.98", "%b1100010"])
    if kind == "range":
        return draw.choice(["%x61-63", "%x41-62", "%d48-57", "%x7E-80"])
    if kind == "name":
        return draw.choice([*later, "DIGIT", "HEXDIG", "WSP", "CRLF"])
    parts = [random_term(draw, later, depth + 1) for _ in range(draw.randint(2, 3))]
    if kind == "repeat":
        return f"({draw.choice(['*', '1*', '2', '*2', '2*3'])}({parts[0]}))"
    if kind == "option":
        return f"[{parts[0]}]"
    return "(" + (" " if kind == "sequence" else " / ").join(parts) + ")"


@pytest.mark.parametrize("seed", range(30))
def test_labels_of_random_grammars(tmp_path, seed):
    draw = random.Random(seed)
    rules = ["r0", "r1", "r2"]
    lines = [
        f'{name} = {random_term(draw, rules[n + 1 :], 0)} {random_term(draw, [], 1)} / "(" r0 ")"'
        for n, name in enumerate(rules)
    ]
    found = labels("r0", saved(tmp_path, "\n".join(lines)))
    short = [(text, valid) for text, valid in found.items() if len(text) < 20]
    assert {valid for _, valid in short} == {True, False}
    assert not disagreements(rules_from(lines)("r0"), short)


def test_values_over_255_are_characters_in_utf8(tmp_path):
    line = "letter = %xC0-D6 / %x100-2FF / %x10000-10FFFF"
    found = labels("letter", saved(tmp_path, line))
    assert found["À".encode()] and found["\U0010ffff".encode()] and not found["\u0300".encode()]
    assert not disagreements(rules_from([line])("letter"), found.items(), "utf-8")


def shipped(rfc):
    return importlib.import_module(f"abnf.grammars.rfc{rfc}").Rule


def rule_texts(rfc):
    text = (SHARED / "data" / "rfc" / f"rfc{rfc}.txt").read_text(encoding="utf-8-sig")
    written, indent = {}, 0
    for line in text.splitlines():
        words, depth = line.split(), len(line) - len(line.lstrip())
        if words[1:2] == ["="] and words[0] not in written:
            current, indent = words[0], depth
            written[current] = line.strip()
        elif indent and depth > indent and words[1:2] != ["="]:
            written[current] += "\r\n " + line.strip()
        else:
            indent = 0
    return written


def peer_for(rfc):
    """The peer ships two of the grammars, and reads the others' rules with its own parser."""
    if rfc in (3986, 9110):
        return shipped(rfc)
    own = rules_from([])
    for name in ["atext", "CFWS", "FWS", "msg-id", "date-time"] if rfc == 5321 else []:
        own(name, shipped(5322)(name).definition)
    for name, lines in rule_texts(rfc).items():
        if "= <" in " ".join(lines.split()):
            own(name, (shipped(9110).get(name) or shipped(3986)(name)).definition)
        elif name not in NOT_COMPARED[rfc]:
            own.create(lines + "\r\n")
    return own


# The peer cannot read these as they are printed: a list, prose for CRLF, or a wrapped comment.
NOT_COMPARED = {
    5321: {
        "Return-path-line",
        "Time-stamp-line",
        "Stamp",
        "Opt-info",
        "Additional-Registered-Clauses",
    },
    9110: {"example-list", "example-list-elmt"},
    9112: {"Transfer-Encoding"},
}


@needs_shared
@pytest.mark.parametrize("sample", [SHORT_SAMPLE, pytest.param(10**6, marks=pytest.mark.long)])
@pytest.mark.parametrize("rfc", [3986, 5321, 9110, 9112])
def test_labels_of_the_rfcs(rfc, sample):
    peer = peer_for(rfc)
    wrong, compared = {}, 0
    for name in spread(sorted(set(names(rfc, *RFCS)) - NOT_COMPARED.get(rfc, set())), sample // 4):
        tried = cornercase("grammar", rfc, *RFCS, "--rule", name, "--strings", status=None)
        if tried.returncode:
            assert "is neither in --rfc-dir" in tried.stderr
            continue
        found = spread(list(labels(name, rfc, *RFCS).items()), sample)
        compared += len(found)
        wrong[name] = disagreements(peer(name), found)
    print(f"RFC {rfc}: {compared} labels of {len(wrong)} rules")
    assert compared > 100 and not {name: texts[:5] for name, texts in wrong.items() if texts}
