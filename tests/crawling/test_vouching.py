"""Pages vouch for each other, and the account tells what became of each product."""

import random
import re
import time

import pytest

from tests.crawling.sites import paths, product_paths
from tests.pages import OTHERS, card, listing, product, shop
from tests.running import crawl, read_report

pytestmark = pytest.mark.slow
REPORT = ("--report", "report.json")
NAMES = [f"{OTHERS[n % 4]} No. {n}" for n in range(8)]


def by_path(items):
    return {item["url"].split("/", 3)[3]: item for item in items}


def test_an_amount_that_every_page_shows_is_no_price(site, tmp_path):
    stray = '<p class="price">Today $49.00</p>'
    pages = {path: html.replace("<main>", f"<main>{stray}") for path, html in shop().items()}
    pages["/p/5"] = product(f"{stray}<p>SKU: PW-1005</p>", name=NAMES[5])
    pages["/desk?page=2"] = pages["/desk?page=2"].replace("$15.00", "")
    url = site(pages).url
    assert crawl(tmp_path, url + "p/5", "-a", "strategy=urls")[1][0]["price"] == "49.00"
    items = by_path(crawl(tmp_path, url)[1])
    assert (items["p/5"]["price"], items["p/6"]["price"]) == (None, "16.00")


def test_a_heading_that_every_product_has_is_no_name(site, tmp_path):
    pages = shop()
    for n, name in enumerate(NAMES):
        pages[f"/p/{n}"] = product(
            f'<h2>{name}</h2><p class="price">${10 + n}.00</p>', name="Our Pick"
        )
    _, items = crawl(tmp_path, site(pages).url)
    assert sorted(item["name"] for item in items) == sorted(NAMES)


def test_a_page_that_contradicts_its_card_is_looked_at_again_and_then_named(site, tmp_path):
    pages = shop()

    def answer(path):
        is_wrong = path == "/p/2" or (path == "/p/1" and served.asked.count(path) == 1)
        return re.sub(r"\$1", "$7", pages[path]) if is_wrong else pages.get(path)

    served = site(answer)
    process, rows = crawl(tmp_path, served.url, *REPORT)
    items, report = by_path(rows), read_report(tmp_path)
    assert (process.returncode, items["p/1"]["price"], items["p/2"]["price"]) == (
        0,
        "11.00",
        "72.00",
    )
    assert items["p/2"]["confidence"] <= 0.5 < items["p/1"]["confidence"]
    assert {"url": served.url + "p/2", "cause": "contradicted"} in report["problems"]
    assert [warning["kind"] for warning in report["warnings"]] == ["contradicted"]


def test_a_card_without_tax_contradicts_nothing(site, tmp_path):
    pages = shop()
    for n in range(8):
        pages[f"/p/{n}"] = pages[f"/p/{n}"].replace(f"${10 + n}.00", f"${(10 + n) * 1.2:.2f}")
    served = site(pages)
    crawl(tmp_path, served.url, *REPORT)
    assert (read_report(tmp_path)["warnings"], served.asked.count("/p/1")) == ([], 1)


def test_the_rows_do_not_depend_on_the_order_of_the_answers(site, tmp_path):
    pages, draw = shop(), random.Random(0)
    pages |= {f"/pens{path}": html for path, html in pages.items() if path.startswith("/p/")}
    pages["/pens"] = pages["/desk"].replace('"/p/', '"/pens/p/')
    served = site(lambda path: time.sleep(draw.choice([0, 0.1])) or pages.get(path))
    feeds = [[row | {"scraped_at": ""} for row in crawl(tmp_path, served.url)[1]] for _ in range(3)]
    assert len(feeds[0]) == 8
    assert feeds[0] == feeds[1] == feeds[2]


def counted_shop(second_page):
    """Its list counts eight products, shows four, and links no further page."""
    grids = [
        "".join(card(n, NAMES[n], f"${10 + n}.00") for n in (k, k + 1, k + 2, k + 3))
        for k in (0, 4)
    ]
    pages = {path: html for path, html in shop().items() if "?" not in path}
    count = "<p>Showing 4 of 8</p>"
    return pages | {"/desk": listing(grids[0], count), second_page: listing(grids[1], count)}


@pytest.mark.parametrize("second_page", ["/desk?p=2", "/desk/page/2", "/desk?offset=4"])
def test_a_list_that_counts_more_is_tried_with_the_usual_parameters(site, tmp_path, second_page):
    process, items = crawl(tmp_path, site(counted_shop(second_page)).url, *REPORT)
    assert (process.returncode, paths(items)) == (0, product_paths(8))
    assert read_report(tmp_path)["warnings"] == []


def test_the_account_says_what_was_not_reached(site, tmp_path):
    pages = counted_shop("/desk?hidden=2")
    del pages["/p/3"]
    process, _ = crawl(tmp_path, site(pages).url, *REPORT)
    account = {"promised": 8, "exported": 3, "failed": 1, "not_reached": 4}
    assert (process.returncode, read_report(tmp_path)["account"]) == (3, account)
    assert "3 exported" in process.stderr


def test_the_account_speaks_of_a_count_only_where_a_list_gave_one(site, tmp_path):
    counted = site(counted_shop("/desk?hidden=2")).url
    process, _ = crawl(tmp_path, counted)
    assert "its lists count 8; 4 exported; 4 not reached" in process.stderr
    process, _ = crawl(tmp_path, counted + "p/1", counted + "p/9", "-a", "strategy=urls")
    assert "1 exported" in process.stderr
    assert "its lists count" not in process.stderr


def test_a_card_whose_address_fails_is_tried_at_its_other_one(site, tmp_path):
    pages = shop()
    pages["/pens"] = pages["/desk"].replace('"/p/', '"/pens/p/')
    pages |= {f"/pens/p/{n}": pages[f"/p/{n}"] for n in range(4)}
    del pages["/p/2"]
    process, items = crawl(tmp_path, site(pages).url)
    assert (process.returncode, sorted(item["name"] for item in items)) == (0, sorted(NAMES))


@pytest.mark.parametrize(
    "shared",
    ['<link rel="canonical" href="/p/1">', '<meta itemprop="gtin13" content="4006381333931">'],
)
def test_pages_with_cards_and_prices_of_their_own_are_two_products(site, tmp_path, shared):
    pages = {path: html.replace(NAMES[5], NAMES[1]) for path, html in shop().items()}
    for path in ("/p/1", "/p/5"):
        pages[path] = pages[path].replace("</head>", f"{shared}</head>")
    assert paths(crawl(tmp_path, site(pages).url)[1]) == product_paths(8)
