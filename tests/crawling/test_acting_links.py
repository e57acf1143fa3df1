"""Links that act are left alone, and those that only resemble them are followed."""

import re
import time

import pytest

from tests.crawling.sites import XML, paths, product_paths, shop_with_a_switch, sitemap, with_links
from tests.pages import card, listing, page, shop
from tests.running import crawl

pytestmark = pytest.mark.slow


def test_no_link_that_acts_is_followed(site, tmp_path):
    links = """<a href="/x/1">Subscribe</a> <a href="/x/2">Write a review</a>
    <a href="/x/3">Notify me of updates to this product</a> <a href="/x/4">EUR</a>
    <a href="/x/5" rel="sponsored">Partner</a> <a href="/x/6?to=https://other.example/">Maker</a>
    <a href="/x/7" data-method="post">Yes</a> <a href="?device=phone">Small</a>
    <div class="banner"><a href="/x/8" target="_blank"><img src="/b.png"></a></div>
    <a href="?look=dark">Dark</a></main>"""
    served = site({path: html.replace("</main>", links) for path, html in shop().items()})
    assert len(crawl(tmp_path, served.url)[1]) == 8
    assert not [path for path in served.asked if re.search("/x/|device|look", path)]


@pytest.mark.parametrize("others", ["slow", "only in the sitemap", "failing once"])
def test_a_switch_waits_for_the_pages_that_give_it_away(site, tmp_path, others):
    pages = shop_with_a_switch()
    served = site(pages)
    if others == "slow":
        served.pages = lambda path: time.sleep(path == "/desk") or pages.get(path)
    elif others == "only in the sitemap":
        pages["/"] = pages["/"].replace('href="/', 'title="/')
        pages["/sitemap.xml"] = 200, XML, sitemap("url", product_paths(8))
    else:
        served.pages = lambda path: (
            (500, {}, "") if path == "/desk" and served.asked.count(path) == 1 else pages.get(path)
        )
    assert len(crawl(tmp_path, served.url)[1]) == 8
    assert not [path for path in served.asked if "look" in path]


@pytest.mark.parametrize("query", ["wide=1", "keep=yes&look=dark", "keep=1&look=dark"])
def test_a_switch_may_be_a_flag_or_have_two_parameters(site, tmp_path, query):
    served = site(shop_with_a_switch(query))
    assert len(crawl(tmp_path, served.url)[1]) == 8
    assert not [path for path in served.asked if query in path]


def shelves(hrefs, below=""):
    """Two products on each, and the products' pages."""
    grids = (card(n, f"Tray number {n}") + card(n + 1, "Felt mat") for n in range(0, 8, 2))
    products = {path: html for path, html in shop().items() if path.startswith("/p/")}
    return products | {h: listing(grid, below) for h, grid in zip(hrefs, grids, strict=True)}


@pytest.mark.parametrize(
    ("other", "title"), [("/?across=3&", "Paperworks, in 3 columns"), ("/start?", "Paperworks")]
)
def test_categories_are_no_switches_though_the_home_page_has_two_forms(
    site, tmp_path, other, title
):
    hrefs = [f"/?shelf={name}" for name in ("trays", "mats", "pens", "inks")]
    pages = with_links(shelves(hrefs), *hrefs, other[:-1])
    pages[other[:-1]] = pages["/"].replace("/?shelf", f"{other}shelf").replace("Paperworks", title)
    assert paths(crawl(tmp_path, site(pages).url)[1]) == product_paths(8)


def test_a_category_numbered_one_is_no_flag(site, tmp_path):
    hrefs = [f"/?shelf={n}" for n in (1, 2, 3, 4)]
    pages = with_links(shelves(hrefs), "/p/7", *hrefs)
    pages["/p/7"] = pages["/p/7"].replace("</main>", '<a href="?shelf=1">Trays</a></main>')
    assert paths(crawl(tmp_path, site(pages).url)[1]) == product_paths(8)


def test_a_flag_that_only_listings_offer_is_followed(site, tmp_path):
    pages = shelves(["/desk", "/desk?rest=1", "/pens", "/pens?rest=1"], '<a href="?rest=1">B</a>')
    assert paths(crawl(tmp_path, site(with_links(pages)).url)[1]) == product_paths(8)


def test_one_parameter_of_a_switch_is_no_switch(site, tmp_path):
    hrefs = [f"/{name}?show=list" for name in ("trays", "mats", "pens", "inks")]
    switch = '<a href="?look=dark&show=list">Dark</a>'
    links = "".join(f'<a href="{href}">Shelf</a>' for href in hrefs)
    pages = shelves(hrefs) | {"/": page(switch, "Home"), "/desk": page(links + switch, "Desk")}
    served = site(pages)
    assert paths(crawl(tmp_path, served.url)[1]) == product_paths(8)
    assert not [path for path in served.asked if "look" in path]
