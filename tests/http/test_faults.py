"""What the driver finds wrong with a response by itself."""

import socketserver
import threading

import pytest
from own.describing import at_port, describe
from support import ROOT, cornercase, run, write_lines

OK = "HTTP/1.1 200 OK\r\n"
PART = "HTTP/1.1 206 Partial Content\r\n"
CHUNKED = "Transfer-Encoding: chunked\r\n\r\n"
PARTS = PART + "Content-Type: multipart/byteranges; boundary=b\r\n"
ONE = "Range: bytes=1-2\r\n"
TWO = "Range: bytes=1-2,4-4\r\n"


def sized(head, content):
    return f"{head}Content-Length: {len(content)}\r\n\r\n{content}"


def ranged(stated, content):
    return sized(f"{PART}Content-Range: bytes {stated}\r\n", content)


def parts(*pairs, end="--b--\r\n"):
    return "".join(f"--b\r\nContent-Range: bytes {r}\r\n\r\n{c}\r\n" for r, c in pairs) + end


# The method, further fields, the reply about the file "abcde", and words of the fault or None.
EXCHANGES = [
    ("GET", "", sized(OK, "abcde"), None),
    ("GET", "", OK + CHUNKED + "2;x\r\nab\r\n3\r\ncde\r\n0\r\nA: b\r\n\r\n", None),
    ("GET", "", "HTTP/1.1 103 \r\n\r\n" + sized(OK, "abcde"), None),
    ("HEAD", "", OK + "Content-Length: 5\r\n\r\n", None),
    ("HEAD", "", OK + CHUNKED, None),
    ("HEAD", "", sized("HTTP/1.1 400 Bad\r\n", "unread"), None),
    ("GET", "Content-Length: 1\r\n", sized(OK, "abcde") + "the rest is refused", None),
    ("CONNECT", "", OK + "\r\nfrom the tunnel", None),
    ("GET", ONE, ranged("1-2/5", "bc"), None),
    ("GET", ONE, ranged("1-2/*", "bc"), None),
    ("GET", TWO, sized(PARTS, parts(("1-2/5", "bc"), ("4-4/5", "e"))), None),
    ("HEAD", "", sized("HTTP/1.1 404 No\r\n", "gone"), "content in its answer to HEAD"),
    ("HEAD", "", OK + "Content-Length: 5\r\n\r\n|abcde", "content in its answer to HEAD"),
    ("HEAD", "", OK + "Content-Length: 0\r\n\r\n", "another Content-Length"),
    ("GET", "", sized("HTTP/1.1 304 Same\r\n", "abcde"), "content with a 204 or 304"),
    ("GET", "", sized("HTTP/1.1 204 None\r\n", ""), "Content-Length with a 1xx or 204"),
    ("GET", "", OK + "Content-Length: 4\r\n\r\nabcde", "more content"),
    ("GET", "", OK + "Content-Length: 6\r\n\r\nabcde", "less content"),
    ("GET", "", "HTTP/1.1 404 No\r\nContent-Length: 6\r\n\r\ngone", "less content"),
    ("GET", "", sized(OK + "Content-Length: 5\r\n", "abcde"), "not one number"),
    ("GET", "", OK + "Content-Length: 0\r\n" + CHUNKED + "0\r\n\r\n", "beside Transfer-Encoding"),
    ("GET", "", OK + CHUNKED + "4\r\nabcde\r\n0\r\n\r\n", "malformed chunk"),
    ("GET", "", sized("HTTP/1.1 200\r\n", "abcde"), "malformed status line"),
    ("GET", "", sized("HTTP/1.1  200 OK\r\n", "abcde"), "malformed status line"),
    ("GET", "", sized(OK + "A b: c\r\n", "abcde"), "malformed field line"),
    ("GET", "", sized(OK + "A: b\rc\r\n", "abcde"), "malformed field line"),
    ("GET", "", sized(OK + "Date: today\r\n", "abcde"), "required format"),
    ("GET", "", sized(OK + "ETag: bare\r\n", "abcde"), "malformed ETag"),
    ("PUT", "", sized("HTTP/1.1 405 No\r\n", ""), "without an Allow"),
    ("GET", "", ranged("1-2/5", "bc"), "asks for no range"),
    ("GET", ONE, sized(PART, "bc"), "without a Content-Range"),
    ("GET", ONE, ranged("5-4/5", ""), "impossible Content-Range"),
    ("GET", ONE, ranged("1-5/5", "bcde"), "impossible Content-Range"),
    ("GET", ONE, ranged("1-2/6", "bc"), "misstate the file's length"),
    ("GET", ONE, ranged("1-2/5", "ab"), "other bytes"),
    ("GET", ONE, ranged("1-2/5", "b"), "other bytes"),
    ("GET", TWO, sized(PARTS, parts(("1-2/5", "bc"), ("4-4/5", "d"))), "other bytes"),
    ("GET", TWO, sized(PARTS, parts(("1-2/5", "bc"), end="")), "closing boundary"),
    ("GET", ONE, sized(PARTS, parts(("1-2/5", "bc"))), "one range with multipart"),
]


class Scripted(socketserver.BaseRequestHandler):
    """Sends the reply that the query names. What follows a | waits for the client's close."""

    def handle(self):
        words = self.request.recv(4096).decode().split()
        if not words:
            return
        path, _, number = words[1].partition("?")
        reply = EXCHANGES[int(number)][2] if number else sized(OK, path)
        first, _, late = reply.partition("|")
        self.request.sendall(first.encode())
        self.request.recv(1)
        self.request.sendall(late.encode())


@pytest.fixture(scope="module")
def scripted_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    cases = [
        {
            "test_id": n,
            "filesystem": {"contents": {"f": "abcde"}},
            "raw": f"{method} /f?{n} HTTP/1.1\r\nHost: a\r\n{fields}\r\n",
        }
        for n, (method, fields, _, _) in enumerate(EXCHANGES)
    ]
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Scripted) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        keys = at_port(server.server_address[1])
        done = run(folder, cases, *describe(folder, "mine", driver="http", has_setup=True, **keys))
        server.shutdown()
    return done


@pytest.mark.parametrize("number", range(len(EXCHANGES)))
def test_a_response_has_its_fault_and_no_other(scripted_run, number):
    words = EXCHANGES[number][3]
    faults = [rule["does"] for rule in scripted_run.answers[number, "mine"].get("broken", [])]
    assert [words in does for does in faults] == ([True] if words else []), faults
    assert scripted_run.suspects(number) == ({"mine"} if words else set())


def test_a_faults_draft_does_not_quote_the_cases_other_rule(tmp_path):
    done = run(tmp_path, "http", "--case", "msg-method-100-letters", targets=["nginx"])
    cornercase("report", done.path, "--offline")
    drafts = [path.read_text() for path in (done.path / "drafts").iterdir()]
    [draft] = [text for text in drafts if "without an Allow field" in text]
    assert "15.5.6" in draft and "**Expected**" not in draft


def test_a_baseline_of_the_first_version_is_told_why_a_fault_is_new(tmp_path):
    baseline = write_lines(tmp_path / "old.json", [{"id": "F0123456789", "reason": "Known."}])
    options = ["--case", "sem-modified-since-post", "--baseline", baseline]
    done = run(tmp_path, "http", *options, targets=["nginx"], status=1)
    assert "without an Allow field\n        version 0.1.0 could not see this fault" in done.stdout


@pytest.mark.long
def test_the_reported_bugs_accuse_their_servers_alone(tmp_path):
    suite = ROOT / "drivers/http/suite"
    wanted = ["sem-range-suffix-zero", "tab-before-host-value", "head-of-missing-file"]
    chosen = [word for test_id in wanted for word in ("--case", test_id)]
    targets = ["caddy@bookworm", "nginx@bookworm", "h2o"]
    done = run(tmp_path, suite, *chosen, targets=targets)
    assert [done.suspects(test_id) for test_id in wanted] == [{targets[0]}, {targets[1]}, set()]
