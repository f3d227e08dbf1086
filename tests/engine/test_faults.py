"""A target that misbehaves costs its own case only."""

import pytest
from fakes import fake_on_host, fake_target, ordinary_cases, preloading, smtp_case
from support import ROOT, cornercase, run

FAULTS = {
    "CRASH": "crashed",
    "ANSWER-THEN-CRASH": "crashed",
    "FREEZE": "timeout",
    "SILENT": "timeout",
    "DRIP": "timeout",
    "CLOSE": "closed",
    "FLOOD": "inconclusive",
    "CRASH-ONCE a": "answered",
    "FREEZE-ONCE b": "answered",
}


def outcomes(done):
    return {test_id: result["outcome"] for (test_id, _), result in done.results.items()}


@pytest.fixture(scope="module")
def faulty_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    cases = ordinary_cases(180)
    for place, fault in enumerate(FAULTS):
        cases.insert(20 * place + 3, smtp_case(fault, fault))
    return run(folder, cases, *fake_target(folder, "faulty", concurrency=4), "--timeout", 1500)


def test_each_fault_has_its_outcome_and_spares_the_other_cases(faulty_run):
    assert outcomes(faulty_run) == {**dict.fromkeys(range(180), "answered"), **FAULTS}


def test_a_crash_is_the_best_finding_and_keeps_the_log(faulty_run):
    [finding] = faulty_run.findings
    assert (finding["score"], finding["targets"]) == (10, ["faulty"])
    assert sorted(finding["test_ids"]) == ["ANSWER-THEN-CRASH", "CRASH"]
    log = faulty_run.results["CRASH", "faulty"]["notes"]["log"]
    assert "about to crash" in log and "signal 11" in log


def test_a_crash_after_a_late_answer_is_blamed_though_many_cases_overtook_it(tmp_path):
    cases = [smtp_case("late", "ANSWER-THEN-CRASH 0.5"), *ordinary_cases(40)]
    done = run(tmp_path, cases, *fake_on_host(tmp_path, "late", concurrency=2))
    assert outcomes(done) == {**dict.fromkeys(range(40), "answered"), "late": "crashed"}


def test_a_crash_after_an_answer_is_blamed_though_word_of_it_is_slow(tmp_path):
    slow_to_tell = ["sh", "-c", "python3 -S server.py {{ports.main}}; sleep 0.3"]
    options = fake_target(tmp_path, "slow", processes=[{"command": slow_to_tell}], concurrency=2)
    done = run(tmp_path, [smtp_case("last", "ANSWER-THEN-CRASH"), *ordinary_cases(20)], *options)
    assert outcomes(done) == {**dict.fromkeys(range(20), "answered"), "last": "crashed"}


def test_time_added_for_load_lets_an_answer_in_but_not_an_idle_timers_close(tmp_path):
    overload = "int getloadavg(double *loads, int count) { *loads = 1e6; return count; }"
    cases = [smtp_case(line, line) for line in ("CLOSE", "CLOSE 3.2", "LATE 3.2")]
    env = preloading(tmp_path, overload)
    done = run(tmp_path, cases, "--isolate", *fake_on_host(tmp_path, "idle", parallel=3), env=env)
    assert outcomes(done) == {"CLOSE": "closed", "CLOSE 3.2": "timeout", "LATE 3.2": "answered"}


def test_replay_shows_a_crash(faulty_run):
    shown = cornercase("replay", faulty_run.path, faulty_run.findings[0]["id"]).stdout
    assert "crashed" in shown and "about to crash" in shown


def test_isolate_gives_the_same_outcomes(tmp_path):
    faults = ["CRASH", "ANSWER-THEN-CRASH", "CLOSE", "CRASH-ONCE a"]
    cases = [smtp_case(fault, fault) for fault in faults]
    done = run(tmp_path, cases, *fake_target(tmp_path, "alone"), "--isolate")
    assert outcomes(done) == {**{name: FAULTS[name] for name in faults}, "CRASH-ONCE a": "flaky"}


@pytest.mark.parametrize("limit", ["backlog=1", "connections=3"])
def test_a_servers_limits_do_not_become_results(tmp_path, limit):
    done = run(tmp_path, ordinary_cases(100, "SLOW"), *fake_target(tmp_path, "narrow", limit))
    assert set(outcomes(done).values()) == {"answered"}


def test_dropped_connections_do_not_narrow_the_rest_of_a_run(tmp_path):
    """MEET is answered only when four wait at once."""
    cases = ordinary_cases(2048)
    for place in range(5):
        cases[400 * place] = smtp_case(400 * place, f"CLOSE-ONCE {place}")
    cases += [smtp_case(f"meets-{number}", "MEET") for number in range(4)]
    done = run(tmp_path, cases, *fake_target(tmp_path, "dropping", concurrency=4))
    assert {answer.get("code") for answer in done.answers.values()} == {250}


def test_a_connection_lost_before_the_offer_is_tried_again(tmp_path):
    cases = [
        smtp_case(verb, f"{verb} 0", if_offered={"code": 250}) for verb in ("CLOSE-ONCE", "CLOSE")
    ]
    done = run(tmp_path, cases, *fake_target(tmp_path, "losing"))
    assert [answer["outcome"] for answer in done.answers.values()] == ["answered", "unsupported"]


def test_a_server_that_resets_every_tenth_connection_loses_no_case_and_is_not_restarted(tmp_path):
    script = (
        f"echo >> {tmp_path}/starts; exec python3 -S {ROOT}/tests/fake_server.py $0 reset_every=10"
    )
    process = {"command": ["sh", "-c", script, "{{ports.main}}"]}
    done = run(
        tmp_path, ordinary_cases(3000), *fake_on_host(tmp_path, "tenth", processes=[process])
    )
    assert set(outcomes(done).values()) == {"answered"}
    assert (tmp_path / "starts").read_text() == "\n"


def test_a_container_that_is_being_revived_holds_up_no_other_target_of_its_thread(tmp_path):
    """The revival ends only once the other target has gone on to its last case."""
    reviving, gone_on = tmp_path / "reviving", tmp_path / "gone-on"
    prepare = f"""mkdir {tmp_path}/first && exit; touch {reviving}
        for try in $(seq 300); do test -e {gone_on} && exit; sleep 0.1; done; exit 1"""
    # The shell's parent keeps the process, and that one's parent is the agent.
    loses_agent = f"""python3 -S {ROOT}/tests/fake_server.py $0 AWAIT=250 TOUCH=250 $1
        touch {tmp_path}/lost; kill -9 $(cut -d ' ' -f 4 /proc/$PPID/stat)"""
    once = f'exec sh -c "$1" $0 $(test -e {tmp_path}/lost && echo CRASH=250)'
    process = {"command": ["sh", "-c", once, "{{ports.main}}", loses_agent]}
    options = fake_on_host(tmp_path, "lost", processes=[process], prepare=[["sh", "-c", prepare]])
    options += fake_on_host(tmp_path, "other", "CRASH=250", concurrency=1)
    lines = ["CRASH", f"AWAIT {reviving}", f"TOUCH {gone_on}"]
    cases = [smtp_case(number, line) for number, line in enumerate(lines)]
    done = run(
        tmp_path, cases, *options, "--jobs", 1, "--timeout", 60000, env={"TMPDIR": str(tmp_path)}
    )
    assert reviving.exists() and len(done.answers) == 6
    assert {answer.get("code") for answer in done.answers.values()} == {250}


def test_a_findings_cases_that_cannot_be_read_back_are_an_error(tmp_path):
    unreadable = "#include <errno.h>\nlong pread(void) { errno = EIO; return -1; }"
    cases = [smtp_case(f"case-{number}", "NO", expect=[{"code": 250}]) for number in range(3000)]
    options = fake_on_host(tmp_path, "wrong", "NO=500")
    done = run(tmp_path, cases, *options, status=3, env=preloading(tmp_path, unreadable))
    assert "Input/output error" in done.stderr and done.record["status"] != "complete"


def test_a_server_that_turns_everyone_away_is_restarted(tmp_path):
    cases = [smtp_case("sulk", "SULK"), *ordinary_cases(20)]
    done = run(tmp_path, cases, *fake_target(tmp_path, "sulky", concurrency=2))
    assert {answer.get("code") for answer in done.answers.values()} == {250}


def test_a_server_that_will_not_start_again_is_no_finding(tmp_path):
    once = "mkdir /tmp/lock && exec python3 -S server.py {{ports.main}}"
    options = fake_target(tmp_path, "locked", processes=[{"command": ["sh", "-c", once]}])
    cases = [smtp_case(1, "CRASH"), smtp_case(2, "NOOP", expect=[{"code": 250}], level="MUST")]
    done = run(tmp_path, cases, *options, status=3)
    assert done.findings == [] and "/tmp/lock" in done.stderr


def test_a_long_dialogue_is_no_timeout(tmp_path):
    cases = [smtp_case("long", *["SLOW"] * 100)]
    done = run(tmp_path, cases, *fake_target(tmp_path, "steady"), "--timeout", 1500)
    assert outcomes(done) == {"long": "answered"}


def test_what_does_not_repeat_is_flaky_and_no_finding(tmp_path):
    broken = {"expect": [{"code": 250}], "level": "MUST"}
    cases = [smtp_case(f"a{n}", f"VARY {n}", **broken, tag="C1") for n in range(7)]
    cases += [smtp_case("b", "VARY b", **broken, tag="C2")]
    cases += [smtp_case("steady", "NO and a longer line", **broken, tag="C2")]
    done = run(tmp_path, cases, *fake_target(tmp_path, "moody", "NO=501"))
    assert [finding["test_ids"] for finding in done.findings] == [["steady"]]
    assert [anomaly["test_id"] for anomaly in done.anomalies] == ["steady"]
    seen = done.results["b", "moody"]["notes"]["seen"]
    assert [answer["observation"]["code"] for answer in seen] == [501, 502]


def test_repeat_finds_a_flaky_case_that_is_no_anomaly(tmp_path):
    cases = [smtp_case("varies", "VARY x"), smtp_case("steady", "NOOP")]
    done = run(tmp_path, cases, *fake_target(tmp_path, "twice"), "--repeat", 2)
    assert outcomes(done) == {"varies": "flaky", "steady": "answered"}


def test_targets_that_fail_are_named_and_the_rest_run(tmp_path):
    options = fake_target(tmp_path, "works")
    dies = [{"command": ["sh", "-c", "echo no such setting; exit 1"]}]
    options += fake_target(tmp_path, "dies", processes=dies)
    options += fake_target(tmp_path, "misconfigured", "RCPT=550")
    options += fake_target(tmp_path, "unbuilt", image=None)
    recipe = "ARG BASE\nFROM $BASE\nRUN echo no such package && false\n"
    (tmp_path / "targets" / "unbuilt" / "Containerfile").write_text(recipe)
    done = run(tmp_path, ordinary_cases(3), *options, status=3)
    assert {target for _, target in done.results} == {"works"}
    errors = {target["name"]: target.get("error") for target in done.record["targets"]}
    assert errors["works"] is None
    for name, words in [
        ("dies", "no such setting"),
        ("misconfigured", "code 550"),
        ("unbuilt", "no such package"),
    ]:
        assert words in errors[name] and words in done.stderr and f"target {name}" in done.stderr


def test_every_byte_reaches_the_wire_and_stays_text_on_the_terminal(tmp_path):
    odd = bytes(byte for byte in range(256) if byte != 10)
    cases = [
        smtp_case(f"bytes-{at}", ["ECHO ", {"hex": odd[at : at + 64].hex()}])
        for at in range(0, 255, 64)
    ]
    hostile = {"description": "\x1b[2J\u009b", "expect": [{"code": 500}]}
    cases.append(smtp_case("nul\x1b'", "ECHO a\0b\x1b[2J", **hostile))
    done = run(tmp_path, cases, *fake_target(tmp_path, "echo"))
    replies = [result["notes"]["reply"][4:] for result in done.results.values()]
    assert bytes.fromhex("".join(replies)) == odd + b"a\0b\x1b[2J"
    shown = done.stdout + cornercase("replay", done.path, "nul\x1b'").stdout
    assert r"> ECHO a\x00b\x1b[2J\r\n" in shown
    assert not set(shown) & set("\0\x1b\u009b")
