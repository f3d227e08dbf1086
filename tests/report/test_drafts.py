"""Bug-report drafts, whose reproductions are run against the real servers; and packet captures."""

import hashlib
import json
import os
import re
import socket
import socketserver
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import support
from fakes import fake_on_host, fake_target, smtp_case
from llm.fakes import DROP, Server
from report.aids import (
    HOSTILE,
    as_findings,
    copy_of,
    draft_on,
    finding_on,
    held_server,
    report,
    run_shell,
    shell_blocks,
)
from support import cornercase

ENVELOPE = ["EHLO a.test", "MAIL FROM:<user@example.test>", "RCPT TO:<user@example.test>"]
EVERY_BYTE = {"hex": bytes(byte for byte in range(256) if byte not in b"\r\n").hex()}
SMTP = [
    smtp_case("message", *ENVELOPE, "DATA", "Subject: x\r\n\r\n-- 100%\r\n."),
    smtp_case("bytes", ["-", EVERY_BYTE, HOSTILE.replace("\n", "")]),
    smtp_case("long", ["NOOP ", {"repeat": "a", "count": 3000}, {"repeat": "\\", "count": 200}]),
]

ODD_FILES = ["-rf", "a b/it's", "$(touch hacked)", "é\n", "d/`touch hacked`"]
SITE = {"files": ["a.txt", *ODD_FILES], "directories": ["empty"], "symlinks": {"link": "a.txt"}}
HTTP = [
    {"test_id": name, "driver": "http", "filesystem": SITE, "raw": request}
    for name, request in [
        ("get", "GET /link HTTP/1.1\r\nHost: a\r\n\r\n"),
        ("no-host", "GET /a.txt HTTP/1.1\r\n\r\n"),
    ]
]

ZONE = """\
example.test. 300 IN SOA ns1.example.test. hostmaster.example.test. 1 3600 600 86400 300
example.test. 300 IN NS ns1.example.test.
ns1.example.test. 300 IN A 192.0.2.53
"""
NS1 = {"name": "ns1.example.test.", "type": "A"}
QUERIES = [
    NS1,
    {**NS1, "transport": "tcp", "type": "ANY"},
    {**NS1, "type": "ANY", "flags": ["aa", "rd", "z"]},
    {**NS1, "type": 65280, "class": "CH", "flags": ["ra", "ad", "cd", "tc"]},
    {**NS1, "opcode": 2},
    {**NS1, "edns": 1232, "dnssec_ok": True},
    {**NS1, "edns": 0, "edns_version": 1},
    {"name": "-x\\000\\.'`$(touch hacked)*.Example.test.", "type": "TXT"},
    {"name": ".", "type": "NS"},
    {"name": "example.test.", "type": "AXFR", "transport": "tcp"},
    {"raw": {"hex": "0a0a00000001000000000000076578616d706c6504746573740000060001"}},
]
DNS = [
    {"test_id": name, "driver": "dns", "origin": "example.test.", "zone": ZONE, "queries": queries}
    for name, queries in [("plain", [NS1, {**NS1, "name": "no.example.test."}]), ("odd", QUERIES)]
]


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drafted")
    run = support.run(folder, as_findings(SMTP + HTTP + DNS), targets=["smtpd", "nginx", "nsd"])
    report(run)
    return run


def reproduction(run, test_id, target):
    return shell_blocks(draft_on(run, test_id, target))[-1]


def recorded(run, test_id, target, event):
    lines = support.read_lines(run.path / "exchanges.jsonl")
    [line] = [line for line in lines if (line["test_id"], line["target"]) == (test_id, target)]
    pieces = [entry["bytes"] for entry in line["transcript"] if entry["event"] == event]
    return [bytes.fromhex(p["hex"]) if isinstance(p, dict) else p.encode() for p in pieces]


def reply_codes(output):
    return re.findall(rb"^(\d{3}) ", output, re.MULTILINE)


def test_a_draft_for_each_finding_and_suspect_has_the_facts(real_run, tmp_path):
    run = copy_of(real_run, tmp_path)
    report(run)
    wanted = {f"{f['id']}-{name}.md" for f in run.findings for name in f["targets"]}
    assert {path.name for path in (run.path / "drafts").iterdir()} == wanted
    finding = next(f for f in run.findings if f["targets"] == ["smtpd"])
    draft = draft_on(run, finding["lead"]["test_id"], "smtpd")
    code = {
        name: run.answers[finding["lead"]["test_id"], name]["code"]
        for name in ("smtpd", "aiosmtpd")
    }
    assert f"smtpd {run.record['targets'][1]['version']}" in draft
    assert re.search(r"You need smtpd \d.*, a POSIX shell and `nc` ", draft)
    assert f"**Observed**: `code {code['smtpd']}`" in draft
    assert re.search(rf"\*\*Compare\*\* aiosmtpd .*`code {code['aiosmtpd']}`", draft)
    assert f"**Expected** ({finding['level']})" in draft and finding["section"] in draft
    assert (support.ROOT / "containers/smtpd/server.py").read_text() in draft
    assert "model" not in draft


@support.needs_shared
def test_the_sentence_comes_from_an_rfc_at_hand(real_run, tmp_path):
    run = copy_of(real_run, tmp_path)
    report(run, env={"CORNERCASE_RFC_DIR": str(support.SHARED / "data/rfc")})
    finding = run.findings[0]
    draft = draft_on(run, finding["lead"]["test_id"], finding["targets"][0])
    quoted = re.search(r'^> "(.+)"$', draft, re.MULTILINE)[1].replace("\\", "")
    text = (support.SHARED / "data/rfc/rfc5321.txt").read_text()
    assert "".join(quoted.split())[:40] in "".join(text.split())


def test_named_findings_get_the_only_drafts(real_run, tmp_path):
    run = copy_of(real_run, tmp_path)
    assert 'no finding "F0"' in report(run, run.findings[0]["id"], "F0", status=2).stderr
    assert not (run.path / "drafts").exists()
    chosen = run.findings[1:3]
    printed = report(run, *(finding["id"] for finding in chosen)).stdout
    wanted = {f"{f['id']}-{name}.md" for f in chosen for name in f["targets"]}
    assert {path.name for path in (run.path / "drafts").iterdir()} == wanted
    assert all(name in printed for name in wanted) and len(printed.splitlines()) == len(wanted) + 1


RULE = "A greeting MUST be answered with a bow."
MADE_UP_RFC = f"1.  One\n\n2.  Two\n\n3.  Three\n\n4.  Four\n\n   Be kind.  {RULE}\n".encode()


@pytest.fixture
def citing_run(tmp_path):
    squeezed = "".join(RULE.split())
    mark = f"{hashlib.sha256(squeezed.encode()).hexdigest()[:8]}-{len(squeezed)}"
    cites = [{"rfc": rfc, "section": "4", "sentence": mark} for rfc in (99901, 99902)]
    cases = as_findings([smtp_case("bow", "NOOP", cites=cites)])
    return support.run(tmp_path, cases, *fake_on_host(tmp_path, "rude"))


@contextmanager
def rfc_editor(respond, cache):
    editor = Server(respond)
    places = {"CORNERCASE_RFC_URL": editor.url, "XDG_CACHE_HOME": str(cache)}
    yield editor.requests, {**places, "no_proxy": "127.0.0.1"}
    editor.close()


def test_the_rules_words_are_fetched_once_unless_offline(citing_run, tmp_path):
    def respond(request):
        return (200, MADE_UP_RFC) if "99902" in request.path else (404, b"")

    with rfc_editor(respond, tmp_path / "cache") as (requests, env):
        report(citing_run, "--offline", env=env)
        assert not requests and RULE not in draft_on(citing_run, "bow", "rude")
        assert "RFC 99901" in report(citing_run, env=env).stderr
        assert f'> "{RULE}"' in draft_on(citing_run, "bow", "rude")
        report(citing_run, env=env)
    assert [request.path for request in requests].count("/rfc99902.txt") == 1


def test_with_no_network_one_rfc_is_tried_and_the_drafts_are_written(citing_run, tmp_path):
    with rfc_editor(lambda _: DROP, tmp_path / "cache") as (requests, env):
        assert "go without" in report(citing_run, env=env).stderr
        assert len(requests) == 1 and "RFC 99902 4" in draft_on(citing_run, "bow", "rude")
        (tmp_path / "rfc99901.txt").write_bytes(MADE_UP_RFC)
        report(citing_run, "--offline", "--rfc-dir", tmp_path, env=env)
    assert RULE in draft_on(citing_run, "bow", "rude")


def test_a_models_title_heads_only_the_drafts_of_those_it_blames(real_run, tmp_path):
    run = copy_of(real_run, tmp_path)
    lead, [suspect, *_] = run.findings[0]["lead"]["test_id"], run.findings[0]["targets"]
    for blamed in suspect, "another":
        judgement = {"test_id": lead, "title": "It is wrong", "suspects": [blamed]}
        support.write_lines(run.path / "analysis.jsonl", [judgement])
        report(run)
        draft = draft_on(run, lead, suspect)
        assert draft.startswith("# It is wrong") == (blamed == suspect)
        assert f"It blames {blamed}." in draft


def test_a_crash_comes_with_its_log(tmp_path):
    run = support.run(tmp_path, [smtp_case("fatal", "CRASH")], *fake_target(tmp_path, "frail"))
    report(run)
    draft = draft_on(run, "fatal", "frail")
    assert "**Observed**: `crashed`" in draft
    assert "about to crash" in draft.split("## Reproduction")[0]
    assert r"printf 'CRASH\r\n'" in reproduction(run, "fatal", "frail")


def test_a_crash_is_replayed_with_the_exchange_up_to_it(tmp_path):
    case = smtp_case("fatal", "NOOP", "CRASH", "QUIT")
    run = support.run(tmp_path, [case], *fake_on_host(tmp_path, "frail"))
    printed = cornercase("replay", run.path, run.findings[0]["id"]).stdout
    exchange = [
        line.removesuffix(r"\r\n") for line in printed.splitlines() if line[:1] in ("<", ">")
    ]
    assert exchange == ["< 220 ready", "> NOOP", "< 250 ok", "> CRASH"]
    assert re.search("^Answer +crashed", printed, re.MULTILINE) and "about to crash" in printed


@pytest.mark.long
def test_a_draft_reproduces_what_minimize_left(tmp_path):
    case = smtp_case("padded", "NOOP", "RSET", "CRASH", "NOOP")
    run = support.run(tmp_path, [case], *fake_target(tmp_path, "frail"))
    cornercase("minimize", run.path, run.findings[0]["id"])
    report(run)
    assert re.findall("printf .*", reproduction(run, "padded", "frail")) == [r"printf 'CRASH\r\n'"]
    assert '+   "CRASH"' in draft_on(run, "padded", "frail")


def test_a_minimal_case_takes_the_leads_place(drafted, tmp_path):
    run = copy_of(drafted, tmp_path)
    stem = run.path / "minimal" / finding_on(run, "message")["id"]
    stem.parent.mkdir()
    stem.with_suffix(".json").write_text(json.dumps(smtp_case("message", "DATA")))
    report(run)
    draft = draft_on(run, "message", "smtpd")
    assert "printf 'EHLO" in draft, "a case without its answers is passed over"
    transcript = [
        {"event": "connect", "channel": 0, "transport": "stream", "port": 25},
        {"event": "sent", "channel": 0, "bytes": "DATA\r\n"},
    ]
    exchange = {"target": "smtpd", "transcript": transcript}
    support.write_lines(stem.with_suffix(".exchanges.jsonl"), [exchange])
    report(run)
    assert re.findall("printf .*", reproduction(run, "message", "smtpd")) == [r"printf 'DATA\r\n'"]


def test_smtp_reproductions_get_the_recorded_replies(drafted, tmp_path):
    def repeat(name):
        return reply_codes(run_shell(reproduction(drafted, name, "smtpd"), tmp_path, **server))

    names = [case["test_id"] for case in SMTP]
    with held_server(drafted, "message", "smtpd") as server, ThreadPoolExecutor() as pool:
        repeated = list(pool.map(repeat, names))
    replies = [b"".join(recorded(drafted, name, "smtpd", "received")) for name in names]
    assert repeated == [reply_codes(text) for text in replies]
    assert repeated[0][-2:] == [b"354", b"250"]


def test_http_reproductions_get_the_recorded_status(drafted, tmp_path):
    with held_server(drafted, "get", "nginx") as server:
        for name, status in [("get", 200), ("no-host", 400)]:
            output = run_shell(reproduction(drafted, name, "nginx"), tmp_path, **server)
            assert int(output.split()[1]) == drafted.answers[name, "nginx"]["status_code"] == status


def test_dig_gets_the_recorded_answers(drafted, tmp_path):
    with held_server(drafted, "plain", "nsd") as server:
        output = run_shell(reproduction(drafted, "plain", "nsd"), tmp_path, **server).decode()
    rcodes = [response["rcode"] for response in drafted.answers["plain", "nsd"]["responses"]]
    assert re.findall(r"status: (\w+)", output) == rcodes == ["NOERROR", "NXDOMAIN"]
    assert "192.0.2.53" in output


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_shell_writes_the_very_bytes(drafted, tmp_path, shell):
    for name in (case["test_id"] for case in SMTP):
        script = "nc() { cat; }; od() { cat; }\n" + reproduction(drafted, name, "smtpd")
        written = run_shell(script, tmp_path, shell, PAUSE=0)
        assert written == b"".join(recorded(drafted, name, "smtpd", "sent"))
    assert not os.listdir(tmp_path)


def test_the_set_up_makes_the_files_and_nothing_else(drafted, tmp_path):
    web, dns = tmp_path / "web", tmp_path / "dns"
    for folder, test_id, target in [(web, "get", "nginx"), (dns, "plain", "nsd")]:
        folder.mkdir()
        run_shell(shell_blocks(draft_on(drafted, test_id, target))[0], folder)
    site = web / "site"
    files = {str(p.relative_to(site)): p.read_text() for p in web.rglob("*") if p.is_file()}
    assert files == {**{name: "/" + name for name in SITE["files"]}, "link": "/a.txt"}
    assert (site / "empty").is_dir() and (site / "a.txt").stat().st_mtime == 1577836800
    assert (dns / "site/zone").read_text() == ZONE


@contextmanager
def dns_listener(seen):
    """Keeps each query, and sends it back as its own response. Gives the port."""

    def answer(query):
        seen.append(query)
        return query[:2] + bytes([query[2] | 0x80]) + query[3:]

    class Datagram(socketserver.DatagramRequestHandler):
        def handle(self):
            self.wfile.write(answer(self.packet))

    class Stream(socketserver.BaseRequestHandler):
        def handle(self):
            size = self.request.recv(2, socket.MSG_WAITALL)
            query = self.request.recv(int.from_bytes(size), socket.MSG_WAITALL)
            self.request.sendall(size + answer(query))

    stream = socketserver.TCPServer(("127.0.0.1", 0), Stream)
    servers = [stream, socketserver.UDPServer(stream.server_address, Datagram)]
    for server in servers:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    yield stream.server_address[1]
    for server in servers:
        server.shutdown()
        server.server_close()


def test_dig_sends_what_the_driver_sent_but_for_the_id(drafted, tmp_path):
    script, seen = reproduction(drafted, "odd", "nsd"), []
    with dns_listener(seen) as port:
        run_shell(script, tmp_path, "bash", PORT=port)
    sent = [query for query in recorded(drafted, "odd", "nsd", "sent") if b"invalid" not in query]
    starts = [4 if query.get("transport") else 2 for query in QUERIES]
    assert [query[2:] for query in seen] == [q[at:] for q, at in zip(sent, starts, strict=True)]
    assert script.count("dig ") == len(QUERIES) - 2
    assert not os.listdir(tmp_path)


def decoded(run, test_id, target, folder, field):
    """The values of a field in the replay's capture, in which tshark must find no fault."""
    capture = folder / "replay.pcap"
    cornercase("replay", run.path, test_id, "--target", target, "--pcap", capture)
    checks = [f"-o{layer}.check_checksum:TRUE" for layer in ("ip", "tcp", "udp")]
    fields = [field, "_ws.malformed", "tcp.analysis.flags", "_ws.expert.message"]
    command = ["tshark", "-n", "-r", capture, *checks, "-Tfields", *(f"-e{f}" for f in fields)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = [line.split("\t") for line in output.splitlines()]
    assert not [row for row in rows if row[1] or row[2] or "checksum" in row[3].lower()]
    return [row[0] for row in rows if row[0]]


@pytest.mark.parametrize(
    ("test_id", "target", "field", "values"),
    [
        ("message", "smtpd", "smtp.req.command", ["EHLO", "MAIL", "RCPT", "DATA"]),
        ("get", "nginx", "http.response.code", ["200"]),
        ("plain", "nsd", "dns.flags.rcode", ["0", "3"]),
    ],
)
def test_tshark_decodes_a_capture(drafted, tmp_path, test_id, target, field, values):
    assert decoded(drafted, test_id, target, tmp_path, field) == values


@pytest.mark.long
@pytest.mark.parametrize(
    ("driver", "target", "field", "value"),
    [("bgp", "bird", "bgp.type", "1"), ("quic", "aioquic", "tls.handshake.type", "1")],
)
def test_tshark_decodes_sessions_of_many_channels(tmp_path, driver, target, field, value):
    control = next(case for case in support.bundled_cases(driver) if case.get("control"))
    run = support.run(tmp_path, [control], targets=[target])
    assert value in decoded(run, control["test_id"], target, tmp_path, field)


@pytest.mark.long
@pytest.mark.parametrize("target", ["aiosmtpd", "exim", "mailpit", "opensmtpd", "postfix"])
def test_a_dialogue_reproduces_on_every_mail_server(tmp_path, target):
    run = support.run(tmp_path, as_findings(SMTP[:1]), targets=[target])
    report(run)
    with held_server(run, "message", target) as server:
        output = run_shell(reproduction(run, "message", target), tmp_path, PAUSE=2, **server)
    wanted = reply_codes(b"".join(recorded(run, "message", target, "received")))
    assert len(wanted) == 6
    assert reply_codes(output) == wanted
