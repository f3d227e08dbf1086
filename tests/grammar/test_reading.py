"""Finding rules in texts, and what is said of those that cannot be used."""

import pytest
from grammar.asking import RFCS, labels, names, saved
from support import SHARED, cornercase, needs_shared

PLAIN = """\
; A greeting.
greeting = "hi" SP name   ; a comment with "quotes" and <brackets>
           [";" count]
name     = 1*3%x61-63
name     =/ %s"Zed"

count    = 2DIGIT
"""

PAGED = """\
Network Working Group
Request for Comments: 9990

1.  Introduction

   Rules that are not defined here are from the ABNF of RFC 9991.  A sample:

      colour="red"
      size=10-20, more

2.  Syntax

      card   = "card" SP

Author                     Standards Track                      [Page 1]
\f
RFC 9990                       Postcards                       June 2030


               Stamp [SP place]
               ; A comment that goes on for so long that it
               wraps around
               ; onto a line of its own.

               Note that this paragraph is no part of the rule.

      place  = <town, see [TOWNS], Section 1>
      town   = "not this one"

3.  Algorithm

      result = ""
      total = sum of all parts

4.  References

   [TOWNS]    Author, "On RFC 1 and other towns", RFC 9991, June 2030.

Appendix A.  Collected ABNF

   card = "card" SP stamp [ SP place ]
"""

IMPORTED = """\
Request for Comments: 9991

1.  Rules

   stamp = "$" DIGIT
   town  = "Ys"
"""


def test_a_plain_file_gives_each_boundary(tmp_path):
    spec = saved(tmp_path, PLAIN)
    assert names(spec) == ["greeting", "name", "count"]
    found = labels("GREETING", spec)
    valid = [b"hi a", b"HI a", b"hi c", b"hi aaa", b"hi Zed", b"hi a;11", b"hi a;10", b"hi a;19"]
    invalid = [b"hi ", b"hi aaaa", b"hi `", b"hi d", b"hi zED", b"hia", b"hi a;1", b"hi a;111"]
    assert [found[text] for text in valid] == [True] * len(valid)
    assert [found[text] for text in invalid] == [False] * len(invalid)


@pytest.mark.parametrize(
    "name, text",
    [
        ("own.abnf", "\ufeff" + PLAIN.replace("\n", "\r\n")),
        ("own.txt", PLAIN.rstrip().replace("           ", "\t")),
        ("own.abnf", PLAIN.replace(" ", "\u00a0")),
        ("own", "".join(f"   {line}  \n\n" for line in PLAIN.splitlines())),
        ("own.md", f"# Title\n\nIt says x = y.\n\n```abnf\n{PLAIN}```\n```python\nx = [y]\n```\n"),
        ("own.md", f"Some words.\n\n~~~\n{PLAIN}~~~\n"),
        ("own.txt", "1. Syntax\n\n" + "".join(f"    {line}\n" for line in PLAIN.splitlines())),
    ],
)
def test_however_it_is_saved_a_grammar_is_the_same(tmp_path, name, text):
    clean, other = saved(tmp_path, PLAIN, "clean.abnf"), saved(tmp_path, text, name)
    listed = cornercase("grammar", other, "--list")
    assert listed.stdout.split() == names(clean) and not listed.stderr
    assert labels("greeting", other) == labels("greeting", clean)


def test_an_rfc_is_read_across_pages_with_its_imports_and_without_its_samples(tmp_path):
    saved(tmp_path, PAGED, "rfc9990.txt")
    saved(tmp_path, IMPORTED, "rfc9991.txt")
    listed = cornercase("grammar", 9990, "--rfc-dir", tmp_path, "--list")
    assert listed.stdout.split() == ["card", "place", "town"] and not listed.stderr
    found = labels("card", 9990, "--rfc-dir", tmp_path)
    assert found[b"card $1"] and found[b"card $1 Ys"] and not found[b"card $1 Y"]


def test_an_import_that_is_not_at_hand_is_named_with_the_files_own_line(tmp_path):
    spec = saved(tmp_path, PAGED, "rfc9990.txt")
    said = cornercase("grammar", spec, "--offline", "--list").stderr
    assert "rfc9990.txt:13: card uses Stamp, which is undefined; RFC 9991 is neither in" in said
    assert "rfc9990.txt:27: place imports town from RFC 9991; " in said


def test_given_files_define_extend_and_spell_out_each_others_rules(tmp_path):
    base = saved(tmp_path, 'line = verb SP word SP Mark\nverb = "GO"\nword = <any word>\n')
    more = saved(tmp_path, 'verb =/ "STOP"\nword = "w"\nmark = "!"\n', "more.abnf")
    found = labels("line", base, more)
    assert found[b"GO w !"] and found[b"STOP w !"] and not found[b"GO x !"]


def test_a_name_of_two_documents_is_chosen_by_its_spelling_or_its_document(tmp_path):
    specs = saved(tmp_path, 'host = "a"\n', "one.abnf"), saved(tmp_path, 'Host = "z"\n', "two.abnf")
    assert labels("Host", *specs)[b"z"] and labels("HOST", *specs)[b"a"]
    assert labels("two:host", *specs)[b"z"]


def test_a_recipient_takes_empty_list_elements_but_does_not_count_them(tmp_path):
    spec = saved(tmp_path, 'some = 1#2"a"\n')
    found = labels("some", spec)
    assert [found[text] for text in (b"a", b"a,a", b"a \t, \ta")] == [True] * 3
    assert [found[text] for text in (b"a,,a", b",a", b"a,")] == [None] * 3
    assert [found[text] for text in (b"", b",", b"a,a,a", b"a a")] == [False] * 4


DOUBLING = "".join(f"d{n} = d{n + 1} d{n + 1}\n" for n in range(80))
CHAIN = "".join(f'c{n} = "c" c{n + 1}\n' for n in range(9000))
FLAWS = [
    ("bad = missing", "bad uses missing, which is undefined"),
    ("bad = <anything at all>", "bad has the prose <anything at all>"),
    ('bad = bad "+" / "1"', "bad is left-recursive: it can begin with itself"),
    ('bad = [SP] far "+" / "1"\nfar = *SP bad', "bad is left-recursive: it can begin with far"),
    ('bad = "(" bad', "bad never ends"),
    ('bad = 99999999999999999999"a"', "bad is explosive"),
    ("bad = 9999(9999(9999ALPHA))", "bad is explosive"),
    (f'bad = d0\n{DOUBLING}d80 = "x"', "bad is explosive"),
    (f'bad = c0\n{CHAIN}c9000 = "x"', "bad is explosive"),
    ("bad = " + "(" * 9999 + "SP" + ")" * 9999, "bad cannot be read: brackets nest deeper"),
    ('bad = ("a"\n  "b"', "bad cannot be read: a ( is not closed"),
    ('bad = "a" | "b"', "bad cannot be read: ABNF writes / between"),
    ("bad = \u201ca\u201d", "bad cannot be read: it has a character that is not ASCII"),
    ('bad ::= "a"', "bad cannot be read: ABNF defines a rule with ="),
    ("bad = %x39-30", "bad cannot be read: a range runs backwards"),
    ("bad = 3*2SP", "bad cannot be read: a repeat's most is less"),
]


@pytest.mark.parametrize("text, message", FLAWS, ids=range(len(FLAWS)))
def test_a_flawed_rule_is_named_with_its_place_and_the_others_work(tmp_path, text, message):
    spec = saved(tmp_path, f'good = 2DIGIT\n{text}\npartly = "<" ("ok" / bad) ">"\n')
    said = cornercase("grammar", spec, "--rule", "bad", "--strings", status=2, timeout=60).stderr
    assert f"{spec}:2: {message}" in said
    assert "good" in names(spec) and labels("good", spec)[b"11"]
    assert labels("partly", spec)[b"<ok>"]


def test_a_string_whose_label_rests_on_an_unknown_rule_is_left_out(tmp_path):
    found = labels("partly", saved(tmp_path, 'partly = "<" ("ok" / missing) ">"\n'))
    assert found[b"<ok"] is False and b"<o>" not in found


def test_a_count_too_large_to_write_is_left_out_with_a_warning(tmp_path):
    spec = saved(tmp_path, "wide = 1*65535OCTET\nhuge = 1*1000000000DIGIT\n")
    found = labels("wide", spec)
    assert found[b"a" * 65535] and not found[b"a" * 65536]
    done = cornercase("grammar", spec, "--rule", "huge", "--strings")
    assert f"{spec}:2: huge is explosive" in done.stderr and '"text":"1"' in done.stdout


def test_an_ambiguous_rule_is_matched_without_trying_each_reading(tmp_path):
    steps = "".join(f'e{n} = e{n + 1} "+" e{n} / e{n + 1}\n' for n in range(40))
    spec = saved(tmp_path, f'{steps}e40 = "(" e0 ")" / *(*(*"a" *"a")) "b"\n')
    done = cornercase("grammar", spec, "--rule", "e0", "--strings", timeout=60)
    assert '"text":"(b)","valid":true' in done.stdout and not done.stderr


def test_stray_lines_and_second_definitions_are_pointed_out(tmp_path):
    spec = saved(tmp_path, 'a = "x"\n// a comment\nA = "y"\n')
    said = cornercase("grammar", spec, "--list").stderr
    assert f"{spec}:2: this line is left out" in said and f"{spec}:3: A is defined again" in said


@pytest.mark.parametrize(
    "text, arguments, message",
    [
        ("", ["--list"], "no ABNF rules found"),
        ('a = "x"'.encode("utf-16"), ["--list"], "this is UTF-16"),
        ('a = "x"', ["--rule", "b", "--strings"], 'no rule is named "b"'),
        ('a = "x"', [], "give one of --list"),
        ('a = "x"', ["--driver", "smtp"], "--out FILE is required"),
        ('a = "x"', ["--driver", "smtp", "--out", "-"], "has no place for these rules"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(tmp_path, text, arguments, message):
    assert message in cornercase("grammar", saved(tmp_path, text), *arguments, status=2).stderr


@needs_shared
@pytest.mark.parametrize("rfc, count", [(3986, 36), (5321, 75), (9110, 144), (9112, 42)])
def test_every_rule_of_the_rfcs_is_read(rfc, count):
    listed = cornercase("grammar", rfc, *RFCS, "--list")
    assert len(listed.stdout.split()) == count
    at_hand = {path.stem[3:] for path in (SHARED / "data" / "rfc").glob("rfc*.txt")}
    absent = [f"RFC {number} is neither" for number in {"4647", "5322", "5646"} - at_hand]
    assert all(any(words in line for words in absent) for line in listed.stderr.splitlines())


def test_an_addition_that_cannot_be_read_makes_no_string_invalid(tmp_path):
    base, more = saved(tmp_path, 'a = "x"\n'), saved(tmp_path, "a =/ 'y'\n", "more.abnf")
    assert labels("a", base, more) == {b"x": True, b"X": True}


def test_a_rule_in_a_text_goes_on_after_a_blank_line(tmp_path):
    text = '# T\n\n## 1. S\n\nText:\n\n    v = 1*DIGIT\n\n        [ "." 1*DIGIT ]\n'
    assert labels("v", saved(tmp_path, text, "v.md"))[b"1.1"]
