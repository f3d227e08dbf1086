"""Descriptions and specifications, as editors save them. Suites are in cli/test_bad_input.py."""

import json

import pytest
from fakes import fake_on_host, smtp_case
from support import ROOT, cornercase, run

SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n \n" + text.replace("\n\n", "\n\n\t\n") + "\n\n",
    "no last newline": str.rstrip,
}
LAYOUTS = {
    "one line": lambda text: json.dumps(json.loads(text)),
    "no indent": lambda text: json.dumps(json.loads(text), indent=0),
    "tabs": lambda text: json.dumps(json.loads(text), indent="\t", sort_keys=True),
}


@pytest.mark.parametrize("saving", SAVINGS | LAYOUTS)
def test_a_description(tmp_path, saving):
    options = fake_on_host(tmp_path, "saved", "NO=554")
    path = tmp_path / "targets/saved/target.json"
    path.write_bytes((SAVINGS | LAYOUTS)[saving](path.read_text() + "\n").encode())
    done = run(tmp_path, [smtp_case(1, "NO")], *options)
    assert done.answers == {(1, "saved"): {"outcome": "answered", "code": 554}}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_specification_in_markdown(tmp_path, saving):
    clean, saved = ROOT / "tests/llm/postcard.md", tmp_path / "postcard.md"
    saved.write_bytes(SAVINGS[saving](clean.read_text()).encode())
    sections = cornercase("sections", clean).stdout
    assert sections.startswith("1\tSession\n") and cornercase("sections", saved).stdout == sections
