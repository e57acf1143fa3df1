"""A crawl that missed something says so, and a healthy one says nothing."""

import json

from tests.crawling.sites import SHELL
from tests.nights import offer
from tests.pages import cards, listing, shop
from tests.running import crawl


def test_each_site_gets_its_own_warning(site, tmp_path):
    def with_products(reply, first=0):
        return shop() | {f"/p/{n}": reply(n) for n in range(first, 8)}

    shops = [
        (shop(), None),
        (with_products(lambda _: (403, {}, ""), first=3), "blocked"),
        (with_products(lambda _: None, first=2), "fewer"),
        (shop(4) | {"/desk": listing(cards(), "<p>Showing 1 to 4 of 18</p>")}, "fewer"),
        (with_products(lambda n: offer(n, "")), "no_price"),
        (with_products(lambda n: offer(n, "$4.95")), "same_price"),
        ({"/": SHELL}, "browser"),
    ]
    sites = [site(pages) for pages, _ in shops]
    options = ("--strict", "--report", "report.json", "-s", "AUTOSCRAPE_MAX_OUTAGE=1")
    process, _ = crawl(tmp_path, *(served.url for served in sites), *options)
    assert process.returncode == 3
    report = {s["site"]: s for s in json.loads((tmp_path / "report.json").read_text())["sites"]}
    for served, (_, kind) in zip(sites, shops, strict=True):
        kinds = [warning["kind"] for warning in report[served.host]["warnings"]]
        assert kind in kinds if kind else not kinds, (kind, report[served.host])
    assert report[sites[0].host]["items"] == 8
    assert "gtin" in report[sites[0].host]["never_filled"]
