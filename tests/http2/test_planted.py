"""The suite on a strict server, run alone: a flaw is found, and a lawful choice is not."""

import pytest
from http2.planted import server
from support import run

# Each flaw, with words from the title of a finding that it must give.
GRAVE = {
    "preface": "invalid connection preface",
    "settings-first": "first frame that is not SETTINGS",
    "frame-size": "over the size limit",
    "broken-block": "middle of a field block",
    "stray-continuation": "continues nothing",
    "stream-zero": "on stream 0",
    "other-stream": "another stream than 0",
    "client-push": "PUSH_PROMISE",
    "reset-length": "RST_STREAM frame of an impossible length",
    "ping-length": "PING frame of an impossible length",
    "update-length": "WINDOW_UPDATE frame of an impossible length",
    "goaway-length": "GOAWAY frame of an impossible length",
    "settings-length": "SETTINGS frame of an impossible length",
    "ack-length": "SETTINGS frame of an impossible length",
    "priority-length": "PRIORITY frame of an impossible length",
    "short-frame": "has the PADDED flag",
    "long-padding": "Pad Length",
    "idle-stream": "on an idle stream",
    "even-stream": "even-numbered",
    "lower-stream": "serves a new stream with a lower number",
    "stream-limit": "more open streams",
    "after-end": "the client has ended",
    "push-setting": "SETTINGS_ENABLE_PUSH",
    "window-setting": "SETTINGS_INITIAL_WINDOW_SIZE",
    "frame-setting": "SETTINGS_MAX_FRAME_SIZE",
    "no-increment": "0 for the connection",
    "no-stream-increment": "0 for a stream",
    "large-window": "connection window that grows",
    "large-stream-window": "stream's window that grows",
    "window-by-settings": "stream's window that grows",
    "undecodable": "field",
    "upper-case-name": "upper-case letter",
    "byte-in-name": "non-ASCII byte",
    "colon-in-name": "colon inside",
    "line-break-in-value": "NUL, CR or LF",
    "space-around-value": "white space at the start",
    "connection-field": "connection-specific",
    "other-te": "TE field",
    "unknown-pseudo": "not defined",
    "repeated-pseudo": "repeated pseudo-header",
    "late-pseudo": "after a regular one",
    "missing-pseudo": "mandatory",
    "wrong-connect": "CONNECT",
    "empty-path": "empty :path",
    "invalid-path": "not an absolute path",
    "invalid-method": ":method",
    "invalid-scheme": ":scheme",
    "content-length": "Content-Length",
    "pseudo-in-trailers": "among its trailers",
    "unended-trailers": "second HEADERS",
    "refuses-unknown-type": "unknown type",
    "refuses-unknown-setting": "unknown identifier",
    "refuses-unused-flag": "flags set",
    "reads-reserved-bit": "reserved bit",
    "keeps-padding": "other content",
    "cookie-comma": "cookie",
    "ignores-ping": "PING unanswered",
    "changes-ping": "matches no PING",
    "answers-ping-ack": "matches no PING",
    "answers-reset": "answers a RST_STREAM",
    "sends-after-reset": "client has reset",
    "no-ack": "unacknowledged",
    "offers-push": "to 1",
    "lingers": "keeps the connection open",
    "low-last-stream": "unprocessed",
    "keeps-table-size": "no table size update",
    "keeps-windows": "window",
    "no-negative-window": "more DATA than",
    "ignores-window": "more DATA than",
    "ignores-stream-window": "more DATA than",
    "large-frames": "sends a DATA frame over the size limit",
    "wrong-length": "sends a response with a Content-Length",
    "upper-case-reply": "sends a response with an upper-case",
}
MINOR = {
    "no-goaway": "no GOAWAY",
    "name-is-no-token": "empty field name",
    "control-in-value": "control byte",
    "other-host": "Host that differs",
    "userinfo": "user's name",
}
# These do not hide one another, so one run shows them all.
TOGETHER = ["idle-stream", "after-end", "space-around-value", "content-length", "ignores-window"]


def titles(done, grave):
    return "\n".join(f["title"] for f in done.findings if (f["score"] >= 8) == grave)


@pytest.mark.parametrize("switches", [[], ["raises-errors", "generic-codes"]], ids=str)
def test_what_the_rfc_permits_gives_no_finding(tmp_path, switches):
    done = run(tmp_path, "http2", *server(tmp_path, "planted", *switches))
    assert [finding["title"] for finding in done.findings] == []
    outcomes = [answer["outcome"] for answer in done.answers.values()]
    assert set(outcomes) == {"answered", "unsupported"} and outcomes.count("answered") > 550


def test_several_flaws_are_each_named(tmp_path):
    found = titles(run(tmp_path, "http2", *server(tmp_path, "planted", *TOGETHER)), grave=True)
    assert [flaw for flaw in TOGETHER if GRAVE[flaw] not in found] == []


@pytest.mark.long
@pytest.mark.parametrize("flaw", GRAVE | MINOR)
def test_a_flaw_is_found_and_weighed_by_its_level(tmp_path, flaw):
    done = run(tmp_path, "http2", *server(tmp_path, "planted", flaw))
    assert (GRAVE | MINOR)[flaw] in titles(done, grave=flaw in GRAVE)
    assert flaw in GRAVE or not titles(done, grave=True)
