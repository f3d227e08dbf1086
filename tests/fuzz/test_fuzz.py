"""Runs each libFuzzer harness under ASan and UBSan, and checks that it reaches its parsers.

FUZZ_SECONDS is the time for each. FUZZ_RUNS asks instead for that many inputs from a fixed seed.
Corpora and failing inputs are kept in the build folder.
"""

import json
import os
import re
import resource
import shutil
import subprocess

import pytest
from fuzz.seeds import seeds_for
from support import BUILD, ROOT

pytestmark = [pytest.mark.long, pytest.mark.skipif(not shutil.which("clang"), reason="needs clang")]

SECONDS, RUNS = os.environ.get("FUZZ_SECONDS", "60"), os.environ.get("FUZZ_RUNS")
LIMIT = ["-seed=1", f"-runs={RUNS}"] if RUNS else [f"-max_total_time={SECONDS}"]
FOLDER = BUILD / "fuzz"
LEAST_SHARE_OF_LINES = 0.5

PARSERS = {
    "replies-http": "http/response.c http/answer.c http/faults.c http/ranges.c",
    "replies-http-stream": "http-stream/answers.c http-stream/upstream.c http-stream/passed_on.c",
    "replies-http2": "http2/frame.c http2/received.c http2/section.c http2/judge.c http2/proxy.c",
    "replies-smtp": "smtp/reply.c smtp/request.c smtp/dialogue.c smtp/mailbox.c smtp/mail.c "
    "smtp/header.c",
    "replies-dns": "dns/exchange.c dns/response.c dns/message.c dns/record_text.c dns/faults.c",
    "replies-bgp": "bgp/session.c bgp/message.c bgp/adj_rib.c bgp/observe.c bgp/table.c "
    "bgp/describe.c bgp/flaw.c bgp/as_path.c",
    "replies-quic": "quic/tls.c quic/tls_client.c quic/tls_server.c quic/packet.c quic/frames.c "
    "quic/receiving.c quic/space.c quic/assembly.c quic/streams.c quic/parameters.c "
    "quic/response.c quic/ticket.c",
    "replies-exec": "exec/exec.c",
    "cases-http": "http/request.c case/sweep.c case/stencil.c case/limit_search.c target/site.c",
    "cases-http2": "http2/plan.c http2/hpack.c http2/sent.c",
    "cases-smtp": "smtp/plan.c case/schema.c case/expect.c",
    "cases-dns": "dns/name.c dns/zone.c dns/rename.c dns/query.c dns/query_records.c dns/dig.c",
    "cases-bgp": "bgp/script.c bgp/topology.c bgp/speaker.c bgp/announcement.c bgp/prefix.c",
    "cases-quic": "quic/plan.c quic/script.c quic/http3.c quic/malformed.c",
    "bytes": "base/bytes.c case/bytes_notation.c",
    "description": "target/target.c case/schema.c",
    "grammar": "grammar/parser.c grammar/passages.c grammar/reader.c grammar/matcher.c",
    "link": "agent/message.c",
    "log": "target/server_log.c",
    "model": "model/reply.c model/provider.c",
    "oracle": "http-stream/syntax.c http-stream/head.c http-stream/chunks.c http-stream/message.c",
    "records": "base/json_reader.c base/json_quick.c base/json_writer.c base/skim.c",
    "spec": "spec/spec.c spec/pages.c spec/headings.c spec/markdown.c spec/references.c",
    "template": "target/template.c",
}


@pytest.fixture(scope="module")
def fuzzers():
    flags = "-DCMAKE_C_FLAGS=-O1 -fprofile-instr-generate -fcoverage-mapping"
    options = ["-DCMAKE_C_COMPILER=clang", "-DCMAKE_BUILD_TYPE=Debug", flags]
    sanitizers = "-DCORNERCASE_SANITIZE=address,undefined,fuzzer-no-link"
    subprocess.run(["cmake", "-S", ROOT, "-B", FOLDER, "-GNinja", *options, sanitizers], check=True)
    subprocess.run(["cmake", "--build", FOLDER, "--target", "fuzzers"], check=True)


def lines_by_file(folder, program, library):
    """The lines that ran, and all lines, by the last two parts of each source file's path."""
    profile = folder / "all.profdata"
    subprocess.run(["llvm-profdata", "merge", "-o", profile, *folder.glob("*.profraw")], check=True)
    objects = [program, *(["-object", library] if library.exists() else [])]
    export = ["llvm-cov", "export", "-summary-only", f"-instr-profile={profile}", *objects]
    [summary] = json.loads(subprocess.check_output(export))["data"]
    return {
        "/".join(f["filename"].split("/")[-2:]): f["summary"]["lines"] for f in summary["files"]
    }


def processor_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


@pytest.mark.parametrize("name", PARSERS)
def test_a_harness_reaches_its_parsers_and_finds_nothing(fuzzers, tmp_path, name):
    harness, _, driver = name.partition("-")
    corpus, seeds = FOLDER / "corpus" / name, tmp_path / "seeds"
    corpus.mkdir(parents=True, exist_ok=True)
    seeds.mkdir()
    for number, seed in enumerate(seeds_for(harness, driver, tmp_path)):
        (seeds / str(number)).write_bytes(seed)
    program, library = FOLDER / f"fuzz-{harness}", FOLDER / "drivers" / f"{driver}.so"
    options = [*LIMIT, "-timeout=60", "-max_len=16384", "-verbosity=0"]
    options += ["-print_final_stats=1", f"-artifact_prefix={FOLDER / name}-"]
    variables = {"FUZZ_DRIVER": library, "TMPDIR": tmp_path}
    variables["LLVM_PROFILE_FILE"] = tmp_path / "%m.profraw"
    began = processor_seconds()
    done = subprocess.run(
        [program, *options, corpus, seeds],
        env={**os.environ, **variables},
        capture_output=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stderr[:4000] + done.stderr[-1000:]
    spent = processor_seconds() - began
    lines = lines_by_file(tmp_path, program, library)
    shares = {file: lines[file]["percent"] / 100 for file in PARSERS[name].split()}
    executions = re.search(r"number_of_executed_units: (\d+)", done.stderr)[1]
    reached = (f"{file} {share:.0%}" for file, share in shares.items())
    print(f"\n{name}: {executions} executions in {spent:.0f} CPU-seconds;", *reached)
    assert min(shares.values()) >= LEAST_SHARE_OF_LINES, shares
