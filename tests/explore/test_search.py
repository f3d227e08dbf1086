"""A search on the strict echo server and on flawed ones."""

import json
import re
import signal

import pytest
from explore.searching import FOUR, HERE, echo_server, explore, explore_arguments, kept, titles
from fakes import start, wait_until
from own.describing import at_port, describe
from support import Run, cornercase, read_lines, run, write_lines

COUNT = 400


def two_servers(folder):
    return [*echo_server(folder, "strict"), *echo_server(folder, "flawed", "host-unchecked")]


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    return two_servers(tmp_path_factory.mktemp("servers"))


@pytest.fixture(scope="module")
def search(tmp_path_factory, servers):
    return explore(tmp_path_factory.mktemp("search"), FOUR, *servers, "--cases", COUNT)


def host_finding(search):
    (found,) = [f for f in search.findings if "takes a request with an invalid Host" in f["title"]]
    return found


def test_a_flaw_is_found_as_a_pair_and_only_its_server_is_accused(search):
    assert {name for finding in search.findings for name in finding["targets"]} == {"flawed"}
    found = host_finding(search)
    assert found["confirmed"] and f"Found, score 8: {found['title']}" in search.stderr
    ordinary, faulty = (
        json.loads((search.path / side / f"{found['id']}.json").read_text())["stream"]
        for side in ("ordinary", "minimal")
    )
    assert faulty == found["lead"]["stream"] != ordinary
    # Whichever byte the mutant had there, the plainest that shows the flaw stands in for it.
    assert faulty[1] == {"hex": "01"} and faulty[0] + faulty[2] == ordinary


def test_the_folder_holds_behaviours_and_not_cases_tried(search):
    counts, cases = search.record["counts"], kept(search)
    assert counts["tried"] == COUNT and counts["seeds"] == 4
    mutants = [case for case in cases if "from" in case.get("explored", {})]
    # Only a foothold may behave as another case does.
    unlike = [case for case in mutants if "at" not in case["explored"]]
    assert 5 < len(unlike) < counts["behaviours"] <= len(mutants) + 4 < COUNT / 5
    assert any(case["explored"]["from"].startswith("mutant-") for case in mutants)
    assert len(search.results) == 2 * len(cases) == 2 * counts["cases"]
    last = read_lines(search.path / "progress.jsonl")[-1]
    assert (last["tried"], last["behaviours"]) == (COUNT, counts["behaviours"])
    assert f"Tried {COUNT} mutants of 4 seeds" in search.stdout


def test_a_change_that_was_understood_is_kept_though_another_behaves_alike(tmp_path):
    search = explore(
        tmp_path, read_lines(FOUR)[:1], *echo_server(tmp_path, "strict"), "--cases", 1500
    )
    closing = {
        re.search("HTTP/1.0|Connection: close", case["stream"])[0]
        for case in kept(search)
        if "at" in case.get("explored", {})
        and re.search("HTTP/1.0|Connection: close", str(case["stream"]))
    }
    assert closing == {"HTTP/1.0", "Connection: close"}


def test_the_same_seed_and_count_give_the_same_cases(tmp_path, servers, search):
    again = explore(tmp_path, FOUR, *servers, "--cases", COUNT, "--jobs", 1)
    assert kept(again) == kept(search) and titles(again) == titles(search)


def test_the_folder_is_an_ordinary_run(tmp_path, search):
    found = host_finding(search)
    replayed = cornercase("replay", search.path, found["id"], "--target", "flawed").stdout
    assert "breaks a rule" in replayed
    baseline = tmp_path / "baseline.json"
    cornercase("report", search.path, "--offline", "--write-baseline", baseline)
    assert list((search.path / "drafts").glob(f"{found['id']}*"))
    cornercase("report", search.path, "--offline", "--baseline", baseline)
    cornercase("report", search.path, "--offline", "--fail-on", "any", status=1)


def test_what_the_seeds_show_is_not_reported_again(tmp_path, servers, search):
    again = explore(tmp_path, search.path / "cases.jsonl", *servers, "--cases", COUNT // 2)
    assert again.record["counts"]["seeds"] == len(kept(search))
    assert not {f["kind"] for f in again.findings} & {f["kind"] for f in search.findings}
    as_suite = run(tmp_path, search.path / "cases.jsonl", *servers)
    assert host_finding(search)["id"] in {finding["id"] for finding in as_suite.findings}


def test_without_feedback_only_seeds_are_parents(tmp_path, servers):
    blind = explore(tmp_path, FOUR, *servers, "--cases", 200, "--no-feedback")
    parents = {case.get("explored", {}).get("from") for case in kept(blind)} - {None}
    assert parents and parents <= {case["test_id"] for case in read_lines(FOUR)}


@pytest.mark.parametrize(
    ("stop", "status"),
    [(signal.SIGKILL, -9), pytest.param(signal.SIGINT, 130, marks=pytest.mark.long)],
)
def test_a_stopped_search_keeps_its_findings_and_goes_on(tmp_path, servers, stop, status):
    with start(explore_arguments(tmp_path, FOUR, *servers, "--time", 600, name="s")) as process:
        announced = next(line for line in process.stdout if line.startswith("Found"))
        wait_until(lambda: list((tmp_path / "s/minimal").glob("*.json")))
        process.send_signal(stop)
        process.stdout.read()
    assert process.returncode == status
    stopped = Run(tmp_path / "s")
    assert announced.split(": ", 1)[1].strip() in titles(stopped)
    cornercase("report", stopped.path, "--offline", status=2)
    assert list((stopped.path / "drafts").iterdir())
    counted = kept(stopped)[: stopped.record["counts"]["cases"]]
    with open(stopped.path / "cases.jsonl", "a") as cases:
        cases.write('{"test_id": "half a li')

    assert (
        "explore --resume" in cornercase("run", "--resume", "--out", stopped.path, status=2).stderr
    )
    total = stopped.record["counts"]["tried"] + 100
    cornercase("explore", "--resume", "--out", stopped.path, "--cases", total)
    resumed = Run(stopped.path)
    assert resumed.record["counts"]["tried"] == total
    assert kept(resumed)[: len(counted)] == counted
    assert set(titles(stopped)) <= set(titles(resumed))
    assert len(resumed.results) == 2 * len(kept(resumed))


def test_shards_search_apart_and_merge(tmp_path, servers):
    shards = [
        explore(tmp_path, FOUR, *servers, "--cases", 200, "--shard", f"{n}/2", name=f"shard{n}")
        for n in (1, 2)
    ]
    assert kept(shards[0]) != kept(shards[1])
    cornercase("merge", *(shard.path for shard in shards), "--out", tmp_path / "merged")
    merged = Run(tmp_path / "merged")
    behaviours = [shard.record["counts"]["behaviours"] for shard in shards]
    assert max(behaviours) <= merged.record["counts"]["behaviours"] < sum(behaviours)
    assert merged.record["counts"]["tried"] == 400
    assert all(host_finding(shard) for shard in shards)
    assert set(titles(shards[0])) <= set(titles(merged))
    assert len(merged.findings) < sum(len(shard.findings) for shard in shards)
    assert all((merged.path / "ordinary" / f"{f['id']}.json").exists() for f in merged.findings)
    cornercase("report", merged.path, "--offline")


@pytest.mark.parametrize(
    ("manner", "reason", "count"),
    [
        ("flaky", "it is flaky", 400),
        pytest.param("slow", "it is slow", 600, marks=pytest.mark.long),
        pytest.param("frail", "crash", 3000, marks=pytest.mark.long),
    ],
)
def test_a_target_with_bad_manners_is_set_aside(tmp_path, manner, reason, count):
    options = [*echo_server(tmp_path, "strict"), *echo_server(tmp_path, "other")]
    done = explore(
        tmp_path, FOUR, *options, *echo_server(tmp_path, manner, manner), "--cases", count
    )
    aside = {t["name"]: t["set_aside"] for t in done.record["targets"] if "set_aside" in t}
    assert list(aside) == [manner] and reason in aside[manner]
    assert f"{manner} was set aside" in done.stdout
    assert done.record["counts"]["tried"] == count and len(kept(done)) < 120
    assert [f["harm"] for f in done.findings][:1] == (["crash"] if manner == "frail" else [])
    cornercase("report", done.path, "--offline")


def test_a_suspect_that_does_not_start_again_confirms_nothing(tmp_path):
    once = ["sh", "-c", 'mkdir "$0" && exec "$@"', tmp_path / "started"]
    flawed = echo_server(tmp_path, "flawed", "host-unchecked", wrapper=once)
    done = explore(tmp_path, FOUR, *flawed, "--cases", COUNT, status=3)
    assert "did not start" in done.stderr + done.stdout
    assert "Found" not in done.stderr and not done.findings


def test_a_feature_that_a_control_shows_missing_is_no_finding_of_the_search(tmp_path):
    """H2O ignores If-Match. It also takes a bad Host, even one that mentions that field."""
    fields = [["Host", "If-Match.test"]]
    seed = read_lines(HERE / "four-http.jsonl")[0] | {"headers": fields}
    targets = ["nginx@bookworm", "caddy@bookworm", "h2o"]
    found = titles(explore(tmp_path, [seed], "--cases", 600, targets=targets))
    assert found and not [title for title in found if "ignores" in title]


def test_a_running_server_needs_an_option(tmp_path):
    options = describe(tmp_path, "live", driver="http-stream", **at_port(1))
    assert "--allow-address" in explore(tmp_path, FOUR, *options, status=2).stderr
    assert not (tmp_path / "search").exists()


def test_one_driver_is_searched_at_a_time(tmp_path):
    assert "one driver" in explore(tmp_path, FOUR, "http", status=2).stderr


def mutants(*arguments):
    return [json.loads(line) for line in cornercase("explore", *arguments).stdout.splitlines()]


@pytest.mark.parametrize("driver", ["http", "http-stream", "http2", "smtp", "dns", "bgp", "quic"])
def test_mutants_have_nothing_that_judges(driver):
    made = mutants(driver, "--print", 300)
    judging = {"expect", "level", "cites", "tag", "topic", "if_broken", "expected_result"}
    assert len(made) == 300 and not any(judging & case.keys() for case in made)
    assert made == mutants(driver, "--print", 300) != mutants(driver, "--print", 300, "--seed", 2)


def test_printed_mutants_keep_their_seeds_condition(tmp_path):
    offer = {"extensions": {"has": "CHUNKING"}}
    seed = {"test_id": 1, "driver": "smtp", "commands": ["NOOP"], "if_offered": offer}
    made = mutants(write_lines(tmp_path / "seed.jsonl", [seed]), "--print", 5)
    assert [case["if_offered"] for case in made] == 5 * [offer]


def test_a_grammars_words_are_put_in(tmp_path):
    (tmp_path / "words.abnf").write_text('word = "xyzzy" / "plugh"\n')
    made = mutants(FOUR, "--print", 500, "--grammar", tmp_path / "words.abnf")
    assert re.search("xyzzy|plugh", json.dumps(made))


def test_a_part_that_is_marked_keep_is_kept(tmp_path):
    files = {"files": ["a.txt"], "symlinks": {"b": "a.txt"}}
    seed = {"test_id": 1, "driver": "http", "filesystem": files, "target": "/b"}
    made = mutants(write_lines(tmp_path / "seed.jsonl", [seed]), "--print", 300)
    assert len(made) == 300 and all(case["filesystem"] == files for case in made)


def test_values_get_the_disguises_that_lax_parsers_overlook(tmp_path):
    seed = {"test_id": 1, "driver": "smtp", "commands": ["size=5"]}
    made = mutants(write_lines(tmp_path / "seed.jsonl", [seed]), "--print", 10_000)
    lines = {line for case in made for line in case["commands"] if isinstance(line, str)}
    values = ["+5", "5.0", "5, 3", '"5"', "5;x=1", "\uff15", "5\xa0", str(2**64 + 5)]
    wanted = {"SIZE=5", "\u017fize=5", "sizex=5", *(f"size={value}" for value in values)}
    assert wanted <= lines
