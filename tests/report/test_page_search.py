"""The page of a search."""

from explore.searching import FOUR, echo_server, explore
from playwright.sync_api import expect


def test_a_search_is_plotted_over_time(tmp_path, open_report):
    search = explore(tmp_path, FOUR, *echo_server(tmp_path, "strict"), "--cases", 200)
    page = open_report(search, "#progress")
    behaviours = search.record["counts"]["behaviours"]
    expect(page.locator("figcaption")).to_contain_text(["200 mutants tried", f"{behaviours} behav"])
    assert page.locator("figure polyline").count() == 4
    expect(page.locator("#funnel")).to_contain_text("200 mutants")
