import json

import pytest
from fakes import fake_on_host, smtp_case
from support import cornercase, write_lines


def rows(printed):
    return {line.split()[0]: line.split()[1:] for line in printed.splitlines() if line.strip()}


def test_raw_bytes_go_from_standard_input_to_each_target(tmp_path):
    options = ["--driver", "http", "--raw", "--target", "nginx", "--target", "lighttpd"]
    request = "GET /a.txt HTTP/1.1\r\nHost: a\r\n\r\n"
    table = rows(cornercase("send", *options, "-", input=request, cwd=tmp_path).stdout)
    assert table["target"] == ["outcome", "resolved_uri", "status_code"]
    assert table["nginx"] == table["lighttpd"] == ["answered", '"/a.txt"', "200"]
    assert table["nginx:"] == ["framing", '"length"']
    assert not list(tmp_path.iterdir())


def test_a_case_needs_no_id_and_is_held_against_its_expect(tmp_path):
    targets = [*fake_on_host(tmp_path, "kind"), *fake_on_host(tmp_path, "stern", "NO=554")]
    case = {"commands": ["NO"], "expect": [{"code": 250}]}
    table = rows(cornercase("send", "-", *targets, input=json.dumps(case, indent=1)).stdout)
    assert table["Sent"] == [r"NO\r\n"] and table["Expected"] == ["code", "250"]
    assert table["kind"] == ["yes", "answered", "250"]
    assert table["stern"] == ["NO", "answered", "554"]


def test_a_target_that_will_not_start_costs_the_others_nothing(tmp_path):
    broken = fake_on_host(tmp_path, "broken", processes=[{"command": ["false"]}])
    suite = write_lines(tmp_path / "s.jsonl", [smtp_case(1, "A"), smtp_case(2, "NO")])
    good = fake_on_host(tmp_path, "good", "NO=554")
    done = cornercase("send", suite, "--case", 2, *broken, *good, status=3)
    assert "the target broken was left out" in done.stderr
    assert rows(done.stdout)["good"] == ["answered", "554"] and "broken" not in done.stdout


SEARCH = {"limit_search": {"axis": "n", "min": 1, "max": 9}}


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ([], "holds no case"),
        ([smtp_case(1), smtp_case(2)], "gives 2 cases; pick one with --case"),
        ([smtp_case(1, {"repeat": "a", "count": {"axis": "n"}}, **SEARCH)], "a limit search"),
        ([smtp_case(1, colour="red")], "s.jsonl:1: colour: unknown key"),
    ],
)
def test_it_takes_one_good_case(tmp_path, cases, message):
    assert message in cornercase("send", write_lines(tmp_path / "s.jsonl", cases), status=2).stderr
