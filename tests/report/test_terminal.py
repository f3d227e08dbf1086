from fakes import fake_on_host, smtp_case
from support import cornercase, run


def test_the_summary_is_short_and_opens_with_the_findings(tmp_path):
    padded = ["NOOP ", {"repeat": "a", "count": {"axis": "n"}}]
    search = {"axis": "n", "min": 1, "max": 2}
    suite = [smtp_case(f"limit-{n}", padded, limit_search=search) for n in range(30)]
    broken = {"expect": [{"code": 250}], "level": "MUST"}
    suite += [smtp_case(n, f"NO{n}", topic=f"topic {n}", **broken) for n in range(9)]
    targets = []
    for number in range(4):
        answers = [f"NO{n}={500 + 10 * number + n}" for n in range(9)]
        targets += fake_on_host(tmp_path, f"t{number}", *answers)
    done = run(tmp_path, suite, *targets)

    lines = done.stdout.splitlines()
    assert len(lines) <= 71
    limits = lines.index("Limits, measured for your information; they are not findings:")
    assert lines[limits + 1] == "    limit-0  t0, t1, t2, t3: no limit up to 2"
    assert lines[limits + 6] == "    The report has 25 more."
    best = done.findings[0]
    assert lines[0] == f"{best['score']:2}  {best.get('title', best['summary'])}"
    first = next(line for line in lines if line.startswith("    answers"))
    assert first.split()[1] == best["differing"][0] + ":" and "and 2 other answers" in done.stdout
    assert done.stdout.count("\n    replay ") == 5
    assert cornercase("report", done.path, "--show", 7).stdout.count("\n    replay ") == 7


def test_the_two_most_frequent_reasons_for_unsupported_are_given(tmp_path):
    offer = {"if_offered": {"extensions": {"has": "FROB"}}}
    suite = [smtp_case("offer", "EHLO a", **offer), smtp_case("plain", "NOOP")]
    suite += [smtp_case(f"size-{n}", "NOOP", server_settings={"size_limit": 9}) for n in range(2)]
    suite += [smtp_case(f"mail-{n}", "NOOP", observe=["mail"]) for n in range(3)]
    lines = run(tmp_path, suite, *fake_on_host(tmp_path, "mine")).stdout.splitlines()
    results = lines.index("Results: 1 answered, 6 unsupported")
    assert lines[results + 1 : results + 3] == [
        '    3 unsupported on mine: the target has no role "mailbox"',
        '    2 unsupported on mine: its description has no "size_limit" in case_settings',
    ]
    assert lines[results + 3].startswith("Run folder: ")
