"""The TLS filter, against servers that go wrong in each way. The drivers' tests use real ones."""

import contextlib
import socketserver
import ssl
import subprocess
import threading

import pytest
from own.describing import at_port, describe
from support import ROOT, run

LARGE = 300_000


class Server(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        with contextlib.suppress(OSError):
            self.play(self.rfile.readline().decode().strip())

    def play(self, part):
        self.request.sendall(b"go\n" + (b"smuggled" if part == "injects" else b""))
        if part in ("garbage", "leaves"):
            self.request.recv(4096)
            self.request.sendall(b"this is no TLS record" if part == "garbage" else b"")
            return
        with self.server.context.wrap_socket(self.request.dup(), server_side=True) as secure:
            received = b"".join(iter(lambda: secure.recv(65536), b""))
            if part == "breaks":
                self.request.sendall(b"\x17\x03\x03\x00\x20" + bytes(32))
            else:
                secure.sendall(received)


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a -keyout key -out cert"
    subprocess.run(["openssl", "req", "-x509", *key.split()], cwd=folder, check=True)
    source = [ROOT / "tests/own/tls_driver.c", "-I", ROOT / "core/include"]
    subprocess.run(["cc", "-shared", "-fPIC", *source, "-o", folder / "tls.so"], check=True)
    cases = [{"test_id": part, "part": part} for part in ("injects", "garbage", "leaves", "breaks")]
    cases.append({"test_id": "large", "part": "", "size": LARGE})
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Server) as server:
        server.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        server.context.load_cert_chain(folder / "cert", folder / "key")
        server.context.set_alpn_protocols(["echo"])
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        options = describe(folder, "mine", driver="tls", **at_port(server.server_address[1]))
        done = run(folder, cases, "--driver-path", folder, *options)
        server.shutdown()
    return {test_id: answer for (test_id, _), answer in done.answers.items()}


def test_what_was_sent_before_the_handshake_arrives_whole_and_then_the_close(answers):
    expected = {"outcome": "answered", "protocol": "echo", "size": LARGE, "failed": False}
    assert answers["large"] == expected


def test_bytes_from_before_the_handshake_do_not_pass_as_protected(answers):
    assert answers["injects"]["size"] == 1


@pytest.mark.parametrize("part", ["garbage", "leaves", "breaks"])
def test_a_failure_of_tls_is_told_from_a_close(answers, part):
    assert answers[part]["failed"] and ("protocol" in answers[part]) == (part == "breaks")
