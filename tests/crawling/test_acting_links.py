"""Links that act are left alone, and those that only resemble them are followed."""

import itertools
import re

import pytest

from tests.crawling.sites import paths, product_paths, with_links
from tests.pages import card, listing, page, shop
from tests.running import crawl


def test_no_link_that_acts_is_followed(site, tmp_path):
    links = """<a href="/x/1">Subscribe</a> <a href="/x/2">Write a review</a>
    <a href="/x/3">Notify me of updates to this product</a> <a href="/x/4">EUR</a>
    <a href="/x/5" rel="sponsored">Partner</a> <a href="/x/6?to=https://other.example/">Maker</a>
    <a href="/x/7" data-method="post">Yes</a> <a href="?device=phone">Small</a>
    <a href="/compare/1">⇄</a>
    <div class="banner"><a href="/x/8" target="_blank"><img src="/b.png"></a></div></main>"""
    served = site({path: html.replace("</main>", links) for path, html in shop().items()})
    assert len(crawl(tmp_path, served.url)[1]) == 8
    assert not [path for path in served.asked if re.search("/x/|device|compare", path)]


@pytest.mark.parametrize("strategy", ["site", "cards"])
def test_a_switch_that_looks_like_a_card_is_no_product(site, tmp_path, strategy):
    pages = shop()
    switch = card(9, "Pay in dollars", "$9.00").replace("/p/9", "?set_currency=USD")
    pages["/desk"] = pages["/desk"].replace('<li class="card">', switch + '<li class="card">', 1)
    served = site(pages)
    process, items = crawl(tmp_path, served.url, "-a", f"strategy={strategy}")
    assert (process.returncode, paths(items)) == (0, product_paths(8))
    assert not [path for path in served.asked if "currency" in path]


def with_sessions(site, pages, switch):
    """The shop gives each visitor a cookie, and shows euros to one who has asked for `switch`."""
    switched, numbers = set(), itertools.count()

    def answer(path):
        session = served.headers[path].get("Cookie") or f"id={next(numbers)}"
        if switch in path:
            switched.add(session)
        html = pages.get(path.replace(switch, "") or "/")
        if html and session in switched:
            html = re.sub(r"\$(\d+)", r"€9\1", html)
        link = f'<header><a href="{switch}">Europe</a>'
        return html and (200, {"Set-Cookie": f"{session}; Path=/"}, html.replace("<header>", link))

    served = site(answer)
    return served


@pytest.mark.parametrize("switch", ["/lists/2", "?look=dark", "?keep=1&zone=b"])
def test_what_a_guess_switches_is_thrown_away(site, tmp_path, switch):
    served = with_sessions(site, shop(), switch)
    _, items = crawl(tmp_path, served.url)
    assert any(switch in path for path in served.asked)
    assert sorted(item["price"] for item in items) == [f"{10 + n}.00" for n in range(8)]


@pytest.mark.parametrize("is_closed", [False, True])
def test_the_users_cookies_go_with_a_guess_only_where_guests_see_nothing(site, tmp_path, is_closed):
    pages, with_cookie = shop(), set()

    def answer(path):
        if "login=yes" in served.headers[path].get("Cookie", ""):
            with_cookie.add(path)
        elif is_closed and path in pages:
            return page('<h1>Log in</h1><input type="password">', title="Log in")
        return pages.get(path)

    served = site(answer)
    (tmp_path / "sites.toml").write_text(f'["{served.host}"]\ncookies = {{login = "yes"}}')
    _, items = crawl(tmp_path, served.url, "-s", "AUTOSCRAPE_SITES=sites.toml")
    assert paths(items) == product_paths(8)
    assert with_cookie >= {*product_paths(8)}
    assert ("/desk" in with_cookie) == is_closed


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


def test_a_doubtful_word_does_not_bar_a_category(site, tmp_path):
    hrefs = ["/bag", "/switch", "/basket", "/desk"]
    served = site(with_links(shelves(hrefs), *hrefs, "/cart", "/account/login"))
    served.pages["/"] = re.sub(r"More \d", "Goods", served.pages["/"])
    assert paths(crawl(tmp_path, served.url)[1]) == product_paths(8)
    assert {"/cart", "/account/login"}.isdisjoint(served.asked)
