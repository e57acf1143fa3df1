"""Every product of a shop, however it writes its links."""

import gzip
import json
import random
import re
from urllib.parse import quote

import pytest

from tests.crawling.sites import XML, paths, product_paths, redirect, sitemap, with_links
from tests.pages import card, cards, listing, page, product, shop
from tests.running import SINGLE_FILE, crawl, read_report

pytestmark = pytest.mark.slow

PRICES = [f"{10 + n}.00" for n in range(8)]


def prices(items):
    return sorted(item["price"] for item in items)


def relinked(html, rewrite):
    return html and re.sub(r'href="(/[^"]*)"', lambda href: f'href="{rewrite(href[1])}"', html)


def adding(query):
    return lambda href: href + ("&" if "?" in href else "?") + query


def test_a_parameter_on_every_link_belongs_to_the_site(site, tmp_path):
    pages = shop()

    def reply(path):
        html = relinked(pages.get(re.sub(r"[?&]currency=GBP", "", path)), adding("currency=GBP"))
        return html and html.replace("</main>", '<a href="/desk?currency=SEK">Kronor</a></main>')

    served = site(reply)
    assert prices(crawl(tmp_path, served.url)[1]) == PRICES
    assert not [path for path in served.asked if "SEK" in path]


@pytest.mark.parametrize("place", ["query", "each link", "path"])
def test_a_token_that_changes_on_every_visit_makes_no_new_page(site, tmp_path, place):
    pages, draw = shop(9), random.Random(0)  # Its last list has a lone card.

    def token():
        return f"{draw.getrandbits(40):010x}7"

    def reply(path):
        html, own = pages.get(re.sub(r"[?&]k=\w+|^/v/\w+", "", path)), token()
        if place == "path":
            return relinked(html, lambda href: f"/v/{own}{href}")
        return relinked(
            html, lambda href: adding(f"k={own if place == 'query' else token()}")(href)
        )

    served = site(reply)
    _, items = crawl(tmp_path, served.url)
    assert sorted(re.sub(r"^/v/\w+", "", path) for path in paths(items)) == product_paths(9)
    assert len(served.asked) < 24


def test_a_token_does_not_hide_that_a_card_leads_to_a_known_product(site, tmp_path):
    pages = shop(4)
    pages["/"] = page('<h1>Welcome</h1><a href="/p/3">New</a>', title="Paperworks")
    pages["/p/3"] = pages["/p/3"].replace("</main>", '<a href="/all">All</a></main>')
    pages["/all"] = relinked(pages.pop("/desk"), lambda href: f"/desk{href}?k=f00d42a7")
    served = site(lambda path: pages.get(re.sub(r"^/desk(?=/p)|\?k=\w+", "", path)))
    assert prices(crawl(tmp_path, served.url)[1]) == PRICES[:4]


def test_words_do_not_overreach(site, tmp_path):
    products, hrefs = shop(8), ["/fiche?ref=AB12", "/fiche?ref=AB13", "/produkt/bag", "/x/cart"]
    grid = "".join(card(n, f"Tray {n} large").replace(f"/p/{n}", h) for n, h in enumerate(hrefs))
    pages = {href: products[f"/p/{n}"] for n, href in enumerate(hrefs)}
    served = site(with_links(pages | {"/?sortiment=5": listing(grid)}, "/?sortiment=5"))
    assert paths(crawl(tmp_path, served.url)[1]) == sorted(hrefs)


def test_escapes_are_bytes_and_queries_follow_the_pages_encoding(site, tmp_path):
    words, products = ["чай", "мёд", "соль", "рис"], shop(4)
    hrefs = [f"/{quote(w, encoding='cp1251')}" for w in words[:2]] + [
        f"/t?n={w}" for w in words[2:]
    ]
    grid = "".join(card(n, f"Tray {n} large").replace(f"/p/{n}", h) for n, h in enumerate(hrefs))
    pages = {quote(h, "/?=%", "cp1251"): products[f"/p/{n}"] for n, h in enumerate(hrefs)}
    header = {"Content-Type": "text/html; charset=windows-1251"}
    served = site(pages | {"/": (200, header, listing(grid).encode("cp1251"))})
    assert paths(crawl(tmp_path, served.url)[1]) == sorted(pages)


def test_a_page_that_refreshes_to_itself(site, tmp_path):
    served = site(
        {"/p/1": product("<p>$5.00</p>", head='<meta http-equiv=refresh content="5; url=/p/1">')}
    )
    assert len(crawl(tmp_path, served.url + "p/1", "-a", "strategy=urls")[1]) == 1
    assert served.asked.count("/p/1") == 1


def unlinked_shop():
    info = {f"/p/info-{n}": page(f"<h1>Note {n}</h1>", title="Note") for n in range(40)}
    return info | {path: html for path, html in shop().items() if not path.startswith("/desk")}


@pytest.mark.parametrize("form", ["xml", "text", "start", "bom", "robots off"])
def test_sitemaps(site, tmp_path, form):
    pages, options, start = unlinked_shop(), [], ""
    served = site(lambda path: pages.get(path.partition("?")[0]))
    urls = [f"{served.url}{path[1:]}?a=1&b=2" for path in pages]
    pages["/sitemap.xml"] = 200, XML, sitemap("url", urls).replace("root", "urlset")
    if form == "text":
        pages["/sitemap.xml"] = 200, {"Content-Type": "text/plain"}, "\r\n".join(urls)
    elif form == "start":
        pages["/all.gz"], start = (
            (200, {}, gzip.compress(pages.pop("/sitemap.xml")[2].encode())),
            "all.gz",
        )
    elif form == "bom":
        pages["/map"] = pages.pop("/sitemap.xml")
        pages["/robots.txt"] = f"\ufeffSitemap: {served.url}map"
    elif form == "robots off":
        options = ["-s", "ROBOTSTXT_OBEY=0"]
    assert prices(crawl(tmp_path, served.url + start, *options)[1]) == PRICES
    assert "/p/3?a=1&b=2" in served.asked


def test_a_feeds_item_with_only_a_guid(site, tmp_path):
    served = site(shop())
    item = f"<item><guid>{served.url}p/3</guid></item>"
    served.pages["/rss"] = 200, XML, f"<rss><channel>{item}</channel></rss>"
    assert paths(crawl(tmp_path, served.url + "rss", "-a", "strategy=urls")[1]) == ["/p/3"]


def test_a_category_includes_its_subcategories_and_no_other(site, tmp_path):
    def category(numbers, trail, more=""):
        crumbs = "".join(f'<a href="{href}">Up</a>' for href in trail)
        grid = "".join(card(n, f"Tray number {n}") for n in numbers)
        return listing(grid, f'<p class="breadcrumb">{crumbs}</p>{more}')

    links = '<a href="/desk/trays">Trays</a><a href="/c/7">Mats</a><a href="/c/8">Garden</a>'
    served = site(
        shop()
        | {"/desk": page(f"<h1>Desk</h1>{links}", title="Desk")}
        | {"/desk/trays": category([0, 1], []), "/c/7": category([2, 3], ["/", "/desk"])}
        | {"/c/8": category([4, 5], ["/"]), "/pens": category([6, 7], [])}
    )
    _, items = crawl(tmp_path, served.url + "desk", "-a", "strategy=category")
    assert paths(items) == product_paths(4)


@pytest.mark.parametrize("as_json", [False, True])
def test_load_more_without_a_browser(site, tmp_path, as_json):
    def batch(first):
        return "".join(card(n, f"Tray number {n}") for n in (first, first + 1))

    button = '<button data-url="/more?from={}">Load more</button>'.format
    pages = shop() | {"/desk": listing(batch(0), button(2))}
    for first in (2, 4, 6):
        following = f"/more?from={first + 2}" if first < 6 else None
        reply = json.dumps({"html": batch(first), "next": following})
        pages[f"/more?from={first}"] = (
            (200, {"Content-Type": "application/json"}, reply)
            if as_json
            else batch(first) + button(first + 2) * (first < 6)
        )
    _, items = crawl(tmp_path, site(pages).url + "desk", "-a", "strategy=category")
    assert paths(items) == product_paths(8)


def test_missing_pages_count_against_their_kind(site, tmp_path):
    served = site(shop())
    served.pages["/sitemap.xml"] = 200, XML, sitemap("url", [f"/old/{n}" for n in range(500)])
    assert len(crawl(tmp_path, served.url)[1]) == 8
    assert len(served.asked) < 55


def test_a_pager_that_shows_random_products_ends(site, tmp_path):
    pages, draw = shop(), random.Random(0)

    def reply(path):
        grid = "".join(card(n, f"Tray number {n}") for n in draw.sample(range(40), 4))
        following = f'<a href="?page={int(path.partition("page=")[2] or 1) + 1}">Next</a>'
        return listing(grid, following) if "desk" in path else pages.get(path)

    served = site(reply)
    assert len(crawl(tmp_path, served.url + "desk", "-a", "strategy=category")[1]) == 8
    assert len(served.asked) < 200


def test_links_with_a_random_parameter_end(site, tmp_path):
    draw = random.Random(0)

    def reply(path):
        links = "".join(f'<a href="/go-on?rid={draw.getrandbits(30)}">{n}</a>' for n in range(9))
        return page(f"<h1>Maze</h1><ul>{cards([])}</ul>{links}", title="Maze")

    served = site(reply)
    assert crawl(tmp_path, served.url)[0].returncode == 1
    assert len(served.asked) < 150


def test_filters_that_pile_up_on_a_list_of_one_card_come_to_an_end(site, tmp_path):
    pages = shop(1)

    def reply(path):
        if not path.startswith("/desk"):
            return pages.get(path.partition("?")[0])
        grid = card(f"0?from=list{len(served.asked)}", "Brass Letter Opener No. 0")
        here = path + ("&" if "?" in path else "?")
        return listing(grid, "".join(f'<a href="{here}finish={n}">Finish</a>' for n in range(3)))

    served = site(reply)
    _, items = crawl(tmp_path, served.url, "-a", "max_pages=100")
    assert len(items) == 1
    assert len(served.asked) < 30


def test_a_category_that_redirects_to_its_only_product_is_no_problem(site, tmp_path):
    pages = shop()
    tiles = "".join(card(n, f"Range {n}", "from $9.00").replace("/p/", "/c/") for n in range(3))
    pages["/pens"] = listing(cards() + tiles)
    pages |= {f"/c/{n}": listing() for n in range(2)}
    pages |= {"/c/2": redirect("/p/8", 302), "/p/8": product('<p class="price">$18.00</p>')}
    _, items = crawl(tmp_path, site(pages).url, *SINGLE_FILE, "--report", "report.json")
    assert (prices(items), read_report(tmp_path)["problems"]) == ([*PRICES, "18.00"], [])
