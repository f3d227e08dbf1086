"""The limits of docs/cases.md: what is past one is refused, in little memory and time."""

import json
import resource

import pytest
from fakes import fake_on_host, smtp_case
from support import PROGRAM, cornercase, run

MIB = 1 << 20
IS_SANITIZED = b"__asan_init" in PROGRAM.read_bytes()


def capped():
    """A sanitizer reserves terabytes of addresses."""
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (256 * MIB, 256 * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


def repeat(what, count):
    return {"repeat": what, "count": count}


def nested_repeats(depth):
    return repeat(nested_repeats(depth - 1) if depth else "a", 2**31)


def http(**keys):
    return json.dumps({"test_id": 1, "driver": "http", "raw": "x", **keys})


def with_files(*paths):
    return http(filesystem={"files": paths})


def long_path(size):
    return ("d" * 99 + "/") * (size // 100 - 1) + "f" * (100 + size % 100)


# Each has a case at the limit, cases past it, and the words of the refusal.
LIMITS = {
    "json": lambda: (http(raw="a" * (16 * MIB - 100)), [http(raw="a" * 16 * MIB)], "16 MiB"),
    "depth": lambda: (
        http(raw="x").replace('"x"', "[" * 31 + "]" * 31),
        [http(raw="x").replace('"x"', "[" * depth + "]" * depth) for depth in (32, 10**6)],
        "limit of 32",
    ),
    "bytes": lambda: (
        http(raw=repeat("a", 16 * MIB)),
        [
            http(raw=notation)
            for notation in (
                repeat("a", 16 * MIB + 1),
                repeat("ab", 2**63 - 1),
                [repeat("a", 16 * MIB)] * 1000,
                nested_repeats(20),
            )
        ],
        "16 MiB",
    ),
    "prepared": lambda: (
        json.dumps(smtp_case(1, *[repeat("a", MIB)] * 15)),
        [json.dumps(smtp_case(1, *[repeat("a", 16 * MIB)] * 1000))],
        "32 MiB",
    ),
    "files": lambda: (
        with_files(*map(str, range(1024))),
        [with_files(*map(str, range(count))) for count in (1025, 10**6)],
        "1024",
    ),
    "path": lambda: (with_files(long_path(3000)), [with_files(long_path(3001))], "3000"),
    "name": lambda: (with_files("a" * 255), [with_files("a" * 256)], "255"),
    "id": lambda: (http(test_id="a" * 200), [http(test_id="a" * 201)], "200"),
}


def offer(folder, name, text, status):
    (folder / name).write_text(text)
    no_engine = {"CORNERCASE_CONTAINER_ENGINE": "none"}
    arguments = ["run", name, "--out", f"{name}.run"]
    return cornercase(
        *arguments, cwd=folder, env=no_engine, status=status, preexec_fn=capped
    ).stderr


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_lies_where_the_manual_says(tmp_path, name):
    at_limit, past_limit, words = LIMITS[name]()
    assert "found no working" in offer(tmp_path, "at", at_limit, status=3)
    for text in past_limit:
        said = offer(tmp_path, "past", text, status=2)
        assert said.startswith("cornercase: past:1: ") and words in said


def test_a_huge_count_of_nothing_costs_nothing(tmp_path):
    text = http(raw=["x", repeat(repeat("", 16 * MIB), 16 * MIB)])
    assert "found no working" in offer(tmp_path, "nothing", text, status=3)


def test_an_endless_file_is_refused(tmp_path):
    for command in (["run", "--out", tmp_path / "run"], ["sections"]):
        assert "/dev/zero" in cornercase(*command, "/dev/zero", status=2, preexec_fn=capped).stderr


def test_more_than_64_targets_are_refused(tmp_path):
    options = [word for n in range(65) for word in fake_on_host(tmp_path, f"t{n}")]
    assert "limit of 64" in run(tmp_path, [smtp_case(1, "NOOP")], *options, status=2).stderr


def test_an_endless_reply_is_cut_off(tmp_path):
    options = fake_on_host(tmp_path, "flooding", concurrency=4)
    cases = [smtp_case(number, "FLOOD") for number in range(4)]
    done = run(tmp_path, cases, *options, preexec_fn=capped)
    assert [result["outcome"] for result in done.results.values()] == ["inconclusive"] * 4
    assert all("16 MiB" in result["notes"]["reason"] for result in done.results.values())


def test_a_case_that_only_rewriting_takes_past_the_limit_runs_as_written(tmp_path):
    records = "@ 300 IN SOA ns hostmaster 1 3600 600 86400 300\n@ 300 IN NS ns.other.test.\n"
    zone = [records, repeat([";", repeat("c", 1022), "\n"], 10 * 1024)]
    queries = [{"name": "example.test.", "type": "SOA"}]
    case = {"test_id": 1, "origin": "example.test.", "zone": zone, "queries": queries}
    [response] = run(tmp_path, [case], targets=["nsd"]).answers[1, "nsd"]["responses"]
    assert response["rcode"] == "NOERROR" and response["aa"]
