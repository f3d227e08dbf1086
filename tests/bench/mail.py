"""SMTP: beside Postfix's own smtp-source, and beside --isolate."""

import argparse
import subprocess

from fakes import ENGINE, smtp_case
from measuring import beside_isolate, held, row, timed_run
from support import bundled_cases

USER = "user@example.test"


def message(number):
    """smtp-source's dialogue."""
    text = f"From: <{USER}>\r\nTo: <{USER}>\r\nSubject: {number}\r\n\r\nLa de da.\r\n."
    envelope = ["HELO client.example.test", f"MAIL FROM:<{USER}>", f"RCPT TO:<{USER}>"]
    return smtp_case(number, *envelope, "DATA", text, "QUIT")


def beside_smtp_source(count, rounds):
    ours, peer = [], []
    source = f"smtp-source -s 8 -m {count} -M client.example.test -f {USER} -t {USER}"
    for _ in range(rounds):
        record = timed_run([message(n) for n in range(count)], "--jobs", 1, targets=["postfix"])
        assert record["counts"]["outcomes"]["answered"] == count
        ours.append(count / record["timings"]["cases"])
        with held("postfix") as (name, port, _):
            script = f"date +%s.%N && {source} 127.0.0.1:{port} && date +%s.%N"
            began, ended = subprocess.check_output(
                [ENGINE, "exec", name, "sh", "-c", script]
            ).split()
        peer.append(count / (float(ended) - float(began)))
    row("SMTP on postfix, smtp-source", ours, peer, "/s")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cases", type=int, default=2000)
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--only-smtp-source", action="store_true", help="leave the other rows out")
options = parser.parse_args()
beside_smtp_source(options.cases, options.rounds)
if not options.only_smtp_source:
    beside_isolate("SMTP suite on six servers", bundled_cases("smtp"), 40, options.rounds)
