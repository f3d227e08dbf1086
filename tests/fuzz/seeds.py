"""The harnesses' first inputs, all made from the project's own files and from real exchanges."""

import itertools
import json
import struct
from binascii import hexlify

from asyncio_harness import expand
from fuzz import http2_peer, quic_peer, smtp_peer
from grammar import test_reading as abnf_texts
from http_stream.streams import whole_stream
from http_stream.strict_reader import LENIENCIES, reading
from llm.test_sections import PAGED
from support import ROOT, bundled_cases, read_lines, run, spread

from llm import fakes as provider

EVENT_END = b"\xfe\xfd\xfc"
EVENT_KINDS = {"closed": 0, "reset": 1, "refused": 2, "failed": 3, "received": 6}
RECORDED_ON = {"http": "nginx", "smtp": "aiosmtpd", "dns": "nsd", "bgp": "bird"}


def as_json(value):
    return json.dumps(value).encode()


def files(*patterns):
    paths = (path for pattern in patterns for path in sorted(ROOT.glob(pattern)))
    return [path.read_bytes() for path in paths if path.is_file()]


def scene(case, events, **setting):
    played = (bytes([EVENT_KINDS[kind] << 4 | channel]) + data for kind, channel, data in events)
    return as_json({"case": case, **setting}) + b"\n" + b"".join(e + EVENT_END for e in played)


def events_of(transcript):
    for entry in transcript:
        data = entry.get("bytes", "")
        if entry["event"] in EVENT_KINDS:
            data = data.encode() if isinstance(data, str) else bytes.fromhex(data["hex"])
            yield entry["event"], entry["channel"], data


def recorded_replies(folder, driver):
    """Each case is made a finding of its own, since a run keeps the transcripts of those."""
    target = RECORDED_ON[driver]
    short = [case for case in bundled_cases(driver) if len(as_json(case)) < 2000]
    cases = {}
    for number, case in enumerate(spread(short, 24)):
        case.pop("cites", None)
        cases[case["test_id"]] = case | {"tag": f"C{number}", "expect": [{"outcome": "closed"}]}
    done = run(folder, list(cases.values()), targets=[target])
    settings = json.loads(files(f"containers/{target}/target.json")[0]).get("settings")
    return [
        scene(cases[line["test_id"]], events_of(line["transcript"]), settings=settings, **variant)
        for line in read_lines(done.path / "exchanges.jsonl")
        for variant in ({"recording": True}, {"rewrite_number": 7})
        if line["test_id"] in cases
    ]


def quic_replies():
    dialogues = {"server": quic_peer.server_dialogues(), "client": quic_peer.client_dialogues()}
    controls = json.loads(files("drivers/quic/controls.json")[0])
    early = [case for case in bundled_cases("quic") if "0rtt" in case["test_id"]]
    return [
        scene(case, [("received", 0, datagram) for datagram in dialogue], recording=True)
        for case in controls + early + spread(bundled_cases("quic"), 50)
        for dialogue in dialogues[case["tested_party"]]
    ]


def stream_cases(count):
    return spread([c for c in bundled_cases("http-stream") if len(as_json(c)) < 600], count)


def stream_replies():
    """Each case as an origin echoes it, and as a proxy passes it on unchanged."""
    ok = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n%s\r\n\r\n"
    echo = b"Echo-Method: %s\r\nEcho-Target: %s\r\nEcho-Body: %s\r\nEcho-Fields: 61=62\r\n"
    ending = [("closed", 0, b""), ("received", 1, ok % b"A: b")]
    for case in stream_cases(120):
        stream = whole_stream(case)
        echoes = [
            ok % (echo % tuple(map(hexlify, request)) + b"Echo-Length: %d" % len(request[2]))
            for request in reading(stream, LENIENCIES)
        ]
        yield scene(case, [("received", 0, b"".join(echoes)), *ending])
        relayed = expand(case.get("upstream", "HTTP/1.1 502 \r\n\r\n"))
        events = [("received", 2, stream), ("received", 0, relayed), *ending]
        yield scene(case, events, settings={"upstream": True})
        events.insert(1, ("received", 9, b"".join(echoes)))
        yield scene(case, events, settings={"upstream": True, "next": True})


def http2_replies():
    """The harness has no TLS."""
    short = (c for c in bundled_cases("http2") if len(as_json(c)) < 1200)
    for case in spread([c for c in short if not {"tls", "alpn"} & c.keys()], 100):
        for events, settings in http2_peer.dialogues():
            yield scene(case, events, settings=settings)


def with_and_without_expect(scenes):
    """Some drivers judge a case's own messages only if it has none."""
    for each in scenes:
        line, _, events = each.partition(b"\n")
        opening = json.loads(line)
        del opening["case"]["expect"]
        yield from (each, as_json(opening) + b"\n" + events)


def replies(folder, driver):
    if driver == "http2":
        return http2_replies()
    if driver == "bgp":
        return with_and_without_expect(recorded_replies(folder, driver))
    if driver == "smtp":
        written = [scene(*each, settings={"mailbox": True}) for each in smtp_peer.sessions()]
        return recorded_replies(folder, driver) + written
    if driver == "http-stream":
        return stream_replies()
    if driver == "exec":
        line = as_json({"test_id": 1, "value": [1.5, "a", None], "notes": {"b": True}}) + b"\n"
        return [scene({"test_id": 1}, [("received", 0, line)])]
    return quic_replies() if driver == "quic" else recorded_replies(folder, driver)


def cases(_, driver):
    written = bundled_cases(driver, with_blanks=True)
    blanks = [case for case in written if {"sweep", "limit_search"} & case.keys()]
    return [as_json(case) for case in spread(written, 300) + blanks]


def notations(value):
    if isinstance(value, dict | list):
        parts = list(value.values()) if isinstance(value, dict) else value
        if any(isinstance(part, dict) and {"hex", "repeat"} & part.keys() for part in parts):
            yield from map(as_json, [value, *parts])
        for part in parts:
            yield from notations(part)


def link_message(*fields):
    body = b"".join(struct.pack("=I", len(field)) + field + b"\0" for field in fields)
    return struct.pack("=I", len(body)) + body


def templates():
    return [text for text in files("containers/*/*") if b"{{" in text]


def descriptions():
    pairs = [
        [json.loads(schema), case]
        for driver in RECORDED_ON
        for schema in files(f"drivers/{driver}/case.schema.json")
        for case in spread(bundled_cases(driver), 3)
    ]
    for schema, case in pairs:
        for key in case.keys() - schema["properties"].keys():
            del case[key]
    described = files("containers/*/target.json", "templates/targets/*/target.json")
    without_files = [{**json.loads(text), "files": {}, "image": "x"} for text in described]
    return described + [as_json(value) for value in pairs + without_files]


def model_replies():
    reply = {"cases": bundled_cases("smtp")[:2]}
    responses = [
        provider.completion(reply),
        provider.completion(None, "length", "no"),
        provider.message(reply),
        provider.openai_error(400, "maximum context length", code="context_length_exceeded"),
        provider.anthropic_error(400, "invalid_request_error", "prompt is too long"),
    ]
    fenced = b"<think>{</think>\n```json\n" + as_json(reply) + b"\n```\n"
    return [fenced, as_json(reply["cases"]), *(as_json(response[1]) for response in responses)]


def records():
    cases = spread(bundled_cases("http"), 3)
    lines = b"\xef\xbb\xbf" + b"\r\n".join(map(as_json, cases))
    return [lines, json.dumps(cases, indent=1).encode(), *files("drivers/*/controls.json")]


def grammars():
    """The harness takes a text of odd size as a plain file, and one of even size as a document."""
    flawed = [text for text, _ in abnf_texts.FLAWS if len(text) < 100]
    texts = [abnf_texts.PLAIN, abnf_texts.PAGED, 'a = 1#3("b" / %x100-200) *("c" [a])', *flawed]
    return [text.encode() + end for text in texts for end in (b"", b"\n")]


OF_A_DRIVER = {"replies": replies, "cases": cases}
OTHERS = {
    "bytes": lambda: itertools.islice(notations(bundled_cases("http")), 200),
    "description": descriptions,
    "grammar": grammars,
    "link": lambda: [b"\2" + link_message(b"write", b"file", b"/a", b"b") + link_message(b"")],
    "log": lambda: [
        b"site-1 loaded\nsite-2: why\nsite-2 refused\ncrashed" + end for end in (b"", b"\n")
    ],
    "model": model_replies,
    "oracle": lambda: map(whole_stream, stream_cases(300)),
    "records": records,
    "spec": lambda: [PAGED.encode(), *files("tests/llm/postcard.md", "docs/long-runs.md")],
    "template": templates,
}


def seeds_for(harness, driver, folder):
    return OF_A_DRIVER[harness](folder, driver) if driver else OTHERS[harness]()
