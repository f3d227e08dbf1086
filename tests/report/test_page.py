"""report.html in Chromium."""

import pytest
import support
from dns_cases import dns_case
from report.aids import MARKUP, copy_of, edit_record, report


def listed_ids(page):
    return page.locator(".finding").evaluate_all("rows => rows.map(row => row.dataset.id)")


def show(page, view):
    page.click(f"#tabs a[href='#{view}']")
    page.wait_for_selector(f"#tabs a[href='#{view}'][aria-current]")
    return page.inner_text("#view")


def table_rows(page, selector):
    rows = page.locator(f"{selector} tr").all()
    return [row.locator("th, td").all_inner_texts() for row in rows]


def test_funnel_and_ranking_are_the_runs(real_run, open_report):
    page = open_report(real_run)
    funnel = {name: int(count) for count, name in map(stage_of, page.locator("#funnel li").all())}
    cases = support.read_lines(real_run.path / "cases.jsonl")
    assert funnel == {
        "constraints": len({case["tag"].split("_")[0] for case in cases}),
        "cases": len(cases),
        "anomalies": len(real_run.anomalies),
        "findings": len(real_run.findings),
        "scored 8 or more": sum(finding["score"] >= 8 for finding in real_run.findings),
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
    assert shown == {", ".join(g["targets"]): str(g["observation"]["code"]) for g in groups}
    page.locator(".exchanges select").first.select_option("smtpd")
    assert "< 220 mail.example.test Python SMTP proxy" in page.inner_text(".exchanges pre")

    first = real_run.findings[0]
    page.click(f".finding[data-id={first['id']}]")
    page.wait_for_selector(f"#detail a[href='#{first['id']}']")
    assert page.url.endswith(first["id"])


def test_a_refusal_is_shown_in_the_servers_words_and_found_by_its_topic(open_report, tmp_path):
    case = dns_case(1, "www 300 IN A <img>\n", "www.example.test. A")
    case |= {"topic": "addresses", "expect": [{"responses": [{}]}]}
    run = support.run(tmp_path, [case], targets=["nsd"])
    page = open_report(run)
    assert "invalid IPv4 address '<img>'" in page.inner_text(".log")
    page.fill("#search", "addresses")
    assert "addresses" in page.inner_text(".finding")


def test_search_and_filters(real_run, open_report):
    page = open_report(real_run)
    wanted = real_run.findings[-1]
    page.fill("#search", f"{wanted['test_ids'][-1].upper()} {wanted['id'][:6]}")
    assert listed_ids(page) == [wanted["id"]]
    page.fill("#search", "no such words")
    assert page.inner_text("#view") == "No finding matches."
    page.fill("#search", "")
    page.select_option("#target", "aiosmtpd")
    page.select_option("#score", "8")
    kept = [f["id"] for f in real_run.findings if "aiosmtpd" in f["differing"] and f["score"] >= 8]
    assert 0 < len(kept) < len(real_run.findings)
    assert listed_ids(page) == kept


def test_matrix_marks_the_suspects(real_run, open_report):
    page = open_report(real_run, "#matrix")
    heads, *rows = table_rows(page, ".matrix")
    names = [head.split("\n")[0] for head in heads]
    marked = [[name for name, cell in zip(names, row, strict=True) if cell == "●"] for row in rows]
    assert marked == [finding["targets"] for finding in real_run.findings]


def test_coverage_tells_both_sides_from_one_and_none(real_run, open_report, tmp_path):
    run = copy_of(real_run, tmp_path)
    cases = support.read_lines(run.path / "cases.jsonl")
    for number, case in enumerate(cases):
        tag = ["C1_Positive", "c1_negative", "C2_Negative"][min(number, 2)]
        case.update(tag=tag, cites=[{"rfc": 1, "section": "10" if number < 2 else "9"}])
    support.write_lines(run.path / "cases.jsonl", cases)
    lonely = {"id": "C3", "rfc": 1, "section": "9", "sentence": "Nothing tests this."}
    support.write_lines(run.path / "constraints.jsonl", [lonely])
    report(run)
    page = open_report(run, "#coverage")
    assert page.locator("summary b").all_inner_texts() == ["RFC 1 9", "RFC 1 10"]
    for summary in page.locator("summary").all():
        summary.click()
    page.wait_for_selector("details + details table")
    assert [row[:4] for row in table_rows(page, "details tbody")] == [
        ["C2", "one side", "0", str(len(cases) - 2)],
        ["C3", "no case", "0", "0"],
        ["C1", "both sides", "1", "1"],
    ]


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
        str(2**62 + 1),
        "510 unconfirmed",
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_fits_a_phone_in_both_schemes(real_run, open_report, scheme):
    page = open_report(real_run)
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme=scheme)
    red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) < 128) == (scheme == "dark")
    for view in ["matrix", "coverage", "targets", "findings"]:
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
        assert page.locator("img, a[href^=http]").count() == 0
    assert page.evaluate("window.hacked") is None


@pytest.mark.long
def test_a_huge_run_gives_a_bounded_page(real_run, open_report, tmp_path):
    """100,000 cases, each with its own tag, in 6,000 findings of which one holds them all."""
    run = copy_of(real_run, tmp_path)
    count, model = 100_000, real_run.findings[0]
    cases = ({"test_id": n, "driver": "smtp", "tag": f"C{n}_Positive"} for n in range(count))
    support.write_lines(run.path / "cases.jsonl", cases)
    findings = [{**model, "id": f"F{n:09x}", "targets": []} for n in range(6000)]
    findings[0].update(test_ids=list(range(count)), case_count=count, ranges=["after the ids"])
    support.write_lines(run.path / "findings.jsonl", findings)
    counts = {**run.record["counts"], "cases": count, "cases_run": count, "findings": 6000}
    edit_record(run, counts=counts)
    report(run)
    assert (run.path / "report.html").stat().st_size < 10 << 20
    page = open_report(run)
    assert "best 5,000 findings" in page.inner_text("#notices")
    assert "and 99,900 more" in page.inner_text("#detail")
    assert "after the ids" in page.inner_text("#detail")
    for view in ["matrix", "coverage", "findings"]:
        show(page, view)
        assert page.locator("*").count() < 5000
    page.click(".more")
    assert len(listed_ids(page)) == 200
    page.fill("#search", findings[4999]["id"])
    assert listed_ids(page) == [findings[4999]["id"]]
