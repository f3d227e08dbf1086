"""Each of h2spec's failures is a finding of ours, or has a reason that the driver's page gives."""

import shutil

import pytest
from http2 import h2spec
from measuring import held
from support import run

pytestmark = [pytest.mark.long, pytest.mark.skipif(not shutil.which("go"), reason="needs Go")]

OURS = {
    "http2/5.1/1": "h2-idle-data",
    "http2/5.1/2": "h2-idle-rst-stream",
    "http2/5.1/3": "h2-idle-window-update",
    "http2/6.4/2": "h2-idle-rst-stream",
    "http2/5.1.1/2": "h2-stream-lower",
    "http2/6.5.3/1": "h2-settings-last-is-small",
    "http2/8.1.2.1/4": "h2-pseudo-all-late",
    "hpack/4.2/1": "h2-size-update-last",
    "hpack/5.2/1": "h2-huffman-padding-8",
}
LAWFUL = {
    "closes, after an HTTP/1.1 error or by a reset": "3.5/2",
    "has announced a larger frame size": "4.2/2 4.2/3",
    "drops a frame on a closed stream": "5.1/5 5.1/8 5.1/11 6.1/2",
    "has answered before the flaw comes": "6.9.1/3 8.1.2.6/1 8.1.2.6/2",
    "answers 400": "8.1.2/1 8.1.2.1/1 8.1.2.1/2 8.1.2.2/1 8.1.2.2/2 "
    + " ".join(f"8.1.2.3/{number}" for number in range(1, 8)),
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return h2spec.build(tmp_path_factory.mktemp("h2spec"))


@pytest.mark.parametrize("target", h2spec.SERVERS)
def test_its_failures_are_our_findings_or_lawful(tmp_path, program, target):
    with held(target) as (_, port, enter):
        # Go closes a second after its GOAWAY, which would race with a time-out of one.
        verdicts = h2spec.verdicts(program, enter, port, timeout=2)
    lawful = {f"http2/{name}" for names in LAWFUL.values() for name in names.split()}
    failed = {name for name, passed in verdicts.items() if not passed} - lawful
    done = run(tmp_path, "http2", targets=[target])
    assert failed and failed <= OURS.keys()
    assert [name for name in failed if target not in done.suspects(OURS[name])] == []
