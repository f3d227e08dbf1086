"""What report.html shows, in Chromium."""

import shutil

import pytest
import support
from dns_cases import dns_case
from playwright.sync_api import expect
from report.aids import MARKUP, copy_of, edit_record, held_server, report, run_shell
from report.browsing import listed_ids, open_finding, show, table_rows, wait_for_open


def first_release_run(driver, folder):
    stored = support.ROOT / "tests/release/0.1.0/complete" / driver
    run = support.Run(shutil.copytree(stored, folder / driver))
    report(run)
    return run


def test_funnel_and_ranking_are_the_runs(real_run, open_report):
    page = open_report(real_run)
    funnel = {name: int(count) for count, name in map(stage_of, page.locator("#funnel li").all())}
    cases = support.read_lines(real_run.path / "cases.jsonl")
    assert funnel == {
        "constraints": len({case["tag"].split("_")[0] for case in cases}),
        "cases": len(cases),
        "anomalies": len(real_run.anomalies),
        "findings": len(real_run.findings),
        "worth reporting": sum(finding["score"] >= 8 for finding in real_run.findings),
    }
    assert len(real_run.findings) > 1
    assert listed_ids(page) == [finding["id"] for finding in real_run.findings]


def stage_of(item):
    return item.locator("b").inner_text().replace(",", ""), item.locator("span").inner_text()


def test_a_link_opens_a_finding_with_its_answers_and_exchange(real_run, open_report):
    finding = real_run.findings[-1]
    page = open_report(real_run, "#" + finding["id"])
    assert finding["lead"]["description"] in page.inner_text("#detail")
    heads, *rows = table_rows(page, ".answers")
    codes = next(row for row in rows if row[0] == "code")
    shown = {head.split("\n")[0]: code for head, code in zip(heads[1:], codes[1:], strict=True)}
    groups = finding["groups"]
    assert {name: code for names, code in shown.items() for name in names.split(", ")} == {
        name: str(group["observation"]["code"]) for group in groups for name in group["targets"]
    }
    page.locator(".exchanges select").first.select_option("smtpd")
    assert "< 220 mail.example.test Python SMTP proxy" in page.inner_text(".exchanges pre")

    first = real_run.findings[0]
    page.click(f".finding[data-id={first['id']}]")
    wait_for_open(page, first["id"])
    assert page.url.endswith(first["id"])


def test_a_refusal_is_shown_in_the_servers_words_and_found_by_its_topic(open_report, tmp_path):
    case = dns_case(1, "www 300 IN A <img>\n", "www.example.test. A")
    case |= {"topic": "addresses", "expect": [{"responses": [{}]}]}
    run = support.run(tmp_path, [case], targets=["nsd"])
    page = open_report(run)
    assert "zone:4: Invalid address in A" in page.inner_text(".log")
    page.fill("#search", "addresses")
    assert "addresses" in page.inner_text(".finding")


def test_with_a_target_filter_all_is_that_targets(web_run, open_report):
    page = open_report(web_run, "#findings?target=nginx")
    own = [finding for finding in web_run.findings if "nginx" in finding["targets"]]
    shared = [finding for finding in own if finding["targets"][0] != "nginx"]
    right_counts = set()
    for finding in own:
        open_finding(page, finding["id"])
        assert page.inner_text(".replay pre").endswith(f"{finding['id']} --target nginx")
        panes = page.locator(".exchanges select").evaluate_all("all => all.map(one => one.value)")
        assert panes[0] == "nginx"
        if "expect" in finding:
            right = [n for group in finding["groups"] if group["allowed"] for n in group["targets"]]
            assert panes[1:] == right[:1]
            assert ("No target in this run gets" in page.inner_text("#detail")) == (not right)
            right_counts.add(len(right))
    assert shared and {0, 1} <= right_counts, "the run no longer has these kinds of finding"

    open_finding(page, shared[0]["id"])
    other = shared[0]["targets"][0]
    page.click(f".choice:text-is('{other}')")
    expect(page.locator(".replay pre")).to_contain_text(f"--target {other}")
    assert page.input_value(".exchanges select") == other


def test_the_reproduction_on_the_page_repeats_the_fault(web_run, open_report, tmp_path):
    finding = next(
        f
        for f in web_run.findings
        if f["lead"]["test_id"] == "none-right" and "nginx" in f["targets"]
    )
    page = open_report(web_run, f"#{finding['id']}?target=nginx")
    run_shell(page.inner_text(".setup pre"), tmp_path)
    assert (tmp_path / "site/a.txt").is_file()
    with held_server(web_run, "none-right", "nginx") as server:
        reply = run_shell(page.inner_text(".stock pre"), tmp_path, **server)
    assert reply.startswith(b"HTTP/1.1 200 OK\r\nServer: nginx")


def test_a_finding_shows_its_pair(open_report, tmp_path):
    def case(name, *headers):
        request = {"target": "/a.txt", "headers": [["Host", "a.test"], ["Accept", "*/*"], *headers]}
        site = {"filesystem": {"files": ["a.txt"]}, "expect": [{"status_code": 200}]}
        return {"test_id": name, "driver": "http", **request, **site}

    date = "Fri, 01 Jan 2100 00:00:00 GMT"
    cases = [
        case(n, ["If-Unmodified-Since", d])
        for n, d in [("plain", date), ("odd", date.replace("2100", "2?00"))]
    ]
    run = support.run(tmp_path, cases, targets=["nginx", "lighttpd"])
    report(run)
    page = open_report(run)
    assert "Minimized" not in page.inner_text("#detail")
    assert page.locator(".diff .bad mark").all_inner_texts() == ["?"]
    assert ["status_code", "200", "412"] in table_rows(page, ".sides")

    support.cornercase("minimize", run.path, run.findings[0]["id"])
    page = open_report(run)
    assert "Minimized" in page.inner_text("#detail")
    assert "If-Unmodified-Since" in page.inner_text(".diff .bad")
    assert "Accept" not in page.inner_text(".diff")
    assert ["status_code", "200", "412"] in table_rows(page, ".sides")


def test_software_with_no_current_package_is_marked(web_run, open_report):
    reason = next(
        entry["outdated"] for entry in web_run.record["targets"] if entry["name"] == "h2o"
    )
    page = open_report(web_run, "#findings?target=h2o")
    assert f"h2o has no current package: {reason}" in page.inner_text("#detail")
    marked = page.locator(".finding:has(.old)").evaluate_all(
        "all => all.map(row => row.dataset.id)"
    )
    assert marked == [f["id"] for f in web_run.findings if f["differing"] == ["h2o"]]
    show(page, "scorecard")
    assert page.inner_text("th:has(.old)").startswith("h2o no current package")


def test_a_right_server_with_no_recorded_exchange_shows_its_answer(open_report, tmp_path):
    run = first_release_run("dns", tmp_path)
    finding = next(f for f in run.findings if any(g.get("allowed") for g in f["groups"]))
    right = next(group for group in finding["groups"] if group["allowed"])["targets"][0]
    pane = open_report(run, "#" + finding["id"]).locator(".exchanges > div").last
    assert pane.locator("select").input_value() == right
    assert "rcode" in pane.inner_text() and pane.inner_text().endswith(f"--target {right}")


def test_only_the_accused_are_called_suspect(web_run, open_report, tmp_path):
    run = copy_of(web_run, tmp_path)
    joint, (accused, *spared) = next(
        (finding, group["targets"])
        for finding in run.findings
        for group in finding["groups"]
        if group.get("allowed") is False and len(group["targets"]) > 1
    )
    joint |= {"targets": [accused], "differing": [accused]}
    support.write_lines(run.path / "findings.jsonl", run.findings)
    report(run)
    page = open_report(run)

    def called(standing):
        heads = [head.partition("\n") for head in table_rows(page, ".answers thead")[0]]
        return {n for names, _, words in heads if words == standing for n in names.split(", ")}

    for finding in run.findings:
        open_finding(page, finding["id"])
        assert called("suspect") == set(finding["targets"])
    open_finding(page, joint["id"])
    assert called("same answer, not accused here") == set(spared)


def test_scorecard_ranks_the_targets_and_leads_to_their_findings(web_run, open_report):
    page = open_report(web_run, "#scorecard")
    heads, *rows = table_rows(page, ".scorecard")
    cards = {row[1].split()[0]: dict(zip(heads, row, strict=True)) for row in rows}
    assert sorted(cards) == ["h2o", "lighttpd", "nginx"]
    worth = {}
    for name, card in cards.items():
        own = [finding for finding in web_run.findings if name in finding["targets"]]
        worth[name] = [finding["id"] for finding in own if finding["score"] >= 8]
        assert (card["Worth reporting"], card["All findings"]) == (
            str(len(worth[name])),
            str(len(own)),
        )
        assert card["Cases compared"] == str(web_run.record["counts"]["cases"])
    counts = [len(ids) for ids in worth.values()]
    assert counts == sorted(counts) and counts[0] < counts[-1]
    assert (rows[0][0], rows[-1][0]) == ("1", "3")
    page.click("tr:has-text('nginx') .worth a")
    page.wait_for_selector("#list")
    assert listed_ids(page) == worth["nginx"]


def test_a_target_that_answered_nothing_does_not_rank_first(real_run, open_report, tmp_path):
    run = copy_of(real_run, tmp_path)
    results = support.read_lines(run.path / "results.jsonl")
    for result in [r for r in results if r["target"] == "smtpd"] + results[:2]:
        result["outcome"] = "unsupported"
    support.write_lines(run.path / "results.jsonl", results)
    counts = run.record["counts"]
    edit_record(run, counts=counts | {"outcomes": counts["outcomes"] | {"unsupported": 1}})
    report(run)
    ranked, unranked = table_rows(open_report(run, "#scorecard"), ".scorecard tbody")
    assert (ranked[0], ranked[1].split()[0], ranked[-1]) == (
        "1",
        "aiosmtpd",
        str(counts["cases"] - 1),
    )
    assert unranked[2].startswith("Not ranked")


@pytest.mark.parametrize("width", [1200, 360])
def test_the_matrixs_names_stay_in_sight(web_run, open_report, width):
    page = open_report(web_run, "#matrix")
    page.set_viewport_size({"width": width, "height": 400})
    page.locator(".matrix a").last.evaluate("link => link.scrollIntoView({block: 'end'})")
    expect(page.locator(".matrix a").first).not_to_be_in_viewport()
    expect(page.locator(".matrix th", has_text="nginx")).to_be_in_viewport()


def test_proxies_stand_against_origins(web_run, open_report, tmp_path):
    run = copy_of(web_run, tmp_path)
    finding = next(f for f in run.findings if f["targets"] == ["nginx"])
    sent_on = {"test_id": "on", "driver": "http", "raw": MARKUP}
    transcript = [{"event": "sent", "channel": 0, "bytes": "through both\n"}]
    chain = {"proxy": "nginx", "origin": "h2o", "forwarded": sent_on, "transcript": transcript}
    finding |= {"differing": ["nginx", "h2o"], "chain": chain}
    support.write_lines(run.path / "findings.jsonl", run.findings)
    pairs = [
        ("nginx", "h2o", 2, [finding["id"]]),
        ("nginx", "lighttpd", 1, []),
        ("other", "h2o", 0, []),
    ]
    keys = ["proxy", "origin", "misread", "findings"]
    lines = [dict(zip(keys, pair, strict=True), streams=9) for pair in pairs]
    support.write_lines(run.path / "chains.jsonl", lines)
    report(run)
    page = open_report(run, "#chains")
    assert [row[-2:] for row in table_rows(page, ".chains")] == [
        ["nginx", "other"],
        ["●", "·"],
        ["○", ""],
    ]
    page.click(".chains a")
    wait_for_open(page, finding["id"])
    assert "What nginx sent on to h2o" in page.inner_text("#detail")
    assert "</script><img" in page.inner_text("#detail")
    assert page.locator(".exchanges pre").all_inner_texts() == ["> through both\\n\n"]
    assert page.inner_text(".replay pre").endswith(finding["id"])


def test_limits_have_their_unit_and_section(web_run, open_report):
    page = open_report(web_run, "#limits")
    heads, *rows = table_rows(page, ".limits")
    line = dict(zip(heads, next(row for row in rows if "request line" in row[0]), strict=True))
    assert line["Specification"] == "8,000 bytes\nRFC 9112 3"
    limits = support.read_lines(web_run.path / "limits.jsonl")
    found = next(
        x for x in limits if (x["test_id"], x["target"]) == ("limit-request-line", "nginx")
    )
    assert line["nginx"].startswith(f"{found['limit']:,} bytes\npast it: ")


def test_our_terms_are_explained(web_run, open_report):
    page = open_report(web_run)
    page.click("#detail a:has-text('of 10')")
    page.wait_for_selector(".terms")
    assert {"score", "anomaly", "constraint", "suspect"} <= set(
        page.locator("dt").all_inner_texts()
    )


@pytest.mark.parametrize("driver", ["http", "bgp", "exec"])
def test_a_folder_of_the_first_release_opens_whole(open_report, tmp_path, driver):
    run = first_release_run(driver, tmp_path)
    page = open_report(run)
    for finding in run.findings:
        open_finding(page, finding["id"])
        assert finding["differing"][0] in page.inner_text("#detail h2")
        assert page.locator(".exchanges pre").count() > 0
    for view in ["scorecard", "matrix", "coverage", "targets", "findings"]:
        assert "undefined" not in show(page, view)


def test_matrix_marks_the_suspects(real_run, open_report):
    page = open_report(real_run, "#matrix")
    heads, *rows = table_rows(page, ".matrix")
    names = [head.split("\n")[0] for head in heads]
    marked = [[name for name, cell in zip(names, row, strict=True) if cell == "●"] for row in rows]
    assert marked == [finding["targets"] for finding in real_run.findings]


@pytest.fixture
def sparse_run(real_run, tmp_path):
    """C1 has both sides in section 10. C2 has one in 9.2, and its other in 9.4."""
    run = copy_of(real_run, tmp_path)
    cases = support.read_lines(run.path / "cases.jsonl")
    kinds = [("C1_Positive", ["10", "7"]), ("c1_negative", ["10"]), ("C2_Positive", ["9.4"])]
    for number, case in enumerate(cases):
        tag, sections = kinds[number] if number < len(kinds) else ("C2_Negative", ["9.2"])
        case.update(tag=tag, cites=[{"rfc": 1, "section": section} for section in sections])
    support.write_lines(run.path / "cases.jsonl", cases)
    lonely = {"id": "C3", "rfc": 1, "section": "9.2", "sentence": "Nothing tests this."}
    support.write_lines(run.path / "constraints.jsonl", [lonely])
    return run


def section_sides(page):
    names = [name.removeprefix("RFC 1 ") for name in page.locator("summary b").all_inner_texts()]
    return list(zip(names, page.locator("summary .side").all_inner_texts(), strict=True))


def test_coverage_counts_sides_within_a_section_and_shows_gaps(sparse_run, open_report):
    report(sparse_run)
    page = open_report(sparse_run, "#coverage")
    assert section_sides(page) == [
        *[(number, "no case") for number in "123456"],
        ("7", "cited in passing"),
        ("8", "no case"),
        ("9.1", "no case"),
        ("9.2", "invalid side only"),
        ("9.3", "no case"),
        ("9.4", "valid side only"),
        ("10", "both sides"),
    ]
    assert "The text of RFC 1 was not at hand" in page.inner_text("#view")
    page.click("summary:has-text('9.2')")
    page.wait_for_selector("details table")
    assert [row[:4] for row in table_rows(page, "details tbody")] == [
        ["C2", "invalid side only", "0", str(sparse_run.record["counts"]["cases"] - 3)],
        ["C3", "no case", "0", "0"],
    ]


def test_coverage_lists_every_section_of_a_text_at_hand(sparse_run, open_report, tmp_path):
    text = "".join(f"{n}.  Part {n}\n\n   Words.\n\n" for n in range(1, 12))
    (tmp_path / "rfc1.txt").write_text(f"{text}12.  Closing\n\n   A server MUST close.\n")
    report(sparse_run, env={"CORNERCASE_RFC_DIR": str(tmp_path)})
    page = open_report(sparse_run, "#coverage")
    assert section_sides(page)[-2:] == [("11", "no case, no MUST"), ("12", "no case")]
    assert "Closing" in page.locator("summary").last.inner_text()
    assert "not at hand" not in page.inner_text("#view")


def test_model_ranges_and_limits_are_shown(real_run, open_report, tmp_path):
    run = copy_of(real_run, tmp_path)
    first = run.findings[0]
    first["ranges"] = ["byte 0x80 to 0xff"]
    support.write_lines(run.path / "findings.jsonl", run.findings)
    judgement = {"model": "m1", "verdict": "bug", "confidence": 7, "comment": "It is wrong."}
    support.write_lines(
        run.path / "analysis.jsonl", [{"test_id": first["lead"]["test_id"], **judgement}]
    )
    search = {"test_id": "line", "description": "Longest line", "rfc_limit": 512}
    limits = [
        {**search, "target": "aiosmtpd", "limit": 2**62 + 1, "confirmed": True},
        {**search, "target": "smtpd", "limit": 510, "confirmed": False},
    ]
    support.write_lines(run.path / "limits.jsonl", limits)
    report(run)
    page = open_report(run)
    assert "Ranges: byte 0x80 to 0xff" in page.inner_text("#detail")
    model = page.inner_text(".model")
    assert "A model's view (m1)" in model and "confidence 7" in model and "It is wrong." in model
    show(page, "limits")
    assert table_rows(page, ".limits")[1] == [
        "Longest line",
        "512",
        f"{2**62 + 1:,}",
        "510 unconfirmed\nbelow the specification's",
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_fits_a_phone_in_both_schemes(real_run, open_report, scheme):
    page = open_report(real_run)
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme=scheme)
    red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) < 128) == (scheme == "dark")
    for view in ["scorecard", "matrix", "coverage", "targets", "terms", "findings"]:
        show(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not page.is_visible("#detail")
    page.click(".finding")
    page.wait_for_selector("#detail")
    assert not page.is_visible("#list")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_hostile_text_stays_text(hostile_run, open_report):
    page = open_report(hostile_run)
    assert r"]]> ``` \x1b[2J \xff\xfe \x00 end\r\n" in page.inner_text(".exchanges pre")
    for view in ["matrix", "coverage", "limits", "baseline", "targets", "findings"]:
        text = show(page, view)
        assert MARKUP in text
        assert not {"\x1b", "\u202e"} & set(text)
        cited = "[href^='https://www.rfc-editor.org/rfc/rfc5321']"
        assert page.locator(f"img, a[href^=http]:not({cited})").count() == 0
    show(page, "scorecard")
    assert "<b>1</b>" in page.inner_text(".scorecard")
    assert page.evaluate("window.hacked") is None
