"""Status 0 means that nothing was lost, and a notice is no product."""

import json

import pytest

from tests.crawling.sites import paths, product_paths, redirect, without_cards
from tests.nights import changes, night
from tests.pages import page, product, shop
from tests.running import crawl

pytestmark = pytest.mark.slow

REPORT = ("--report", "report.json")
NOTICE = page("<h1>Töröngö välipala</h1><p>Huomenna taas.</p>", title="Töröngö")


def causes(folder):
    (site,) = json.loads((folder / "report.json").read_bytes())["sites"]
    found = {
        "/" + problem["url"].split("/", 3)[3]: problem["cause"] for problem in site["problems"]
    }
    return {path: cause for path, cause in found.items() if path.startswith("/p/")}


def test_each_lost_page_is_named_with_its_cause(site, tmp_path):
    answers = {
        "/p/1": ((304, {}, ""), "server_error"),
        "/p/2": ((430, {}, "Slow down"), "blocked"),
        "/p/3": ((202, {}, "<script src=/test.js></script>"), "blocked"),
        "/p/4": ("<div>" * 1500, "past_limit"),
        "/p/5": (None, "http_error"),
        "/p/6": (redirect("/"), "redirected"),
        "/p/7": (NOTICE, "no_item"),
    }
    served = site(shop(12) | {path: answer for path, (answer, _) in answers.items()})
    process, items = crawl(tmp_path, served.url, *REPORT)
    assert (process.returncode, len(items)) == (3, 5)
    assert causes(tmp_path) == {path: cause for path, (_, cause) in answers.items()}


@pytest.mark.parametrize("fault", [(304, {}, ""), (430, {}, ""), (202, {}, ""), NOTICE])
def test_what_passes_costs_nothing(site, tmp_path, fault):
    pages, faults = shop(4), [fault]
    served = site(lambda path: faults.pop() if path == "/p/1" and faults else pages.get(path))
    process, items = crawl(tmp_path, served.url)
    assert (process.returncode, paths(items)) == (0, product_paths(4))


def test_a_cap_and_a_dead_link_are_no_loss(site, tmp_path):
    assert crawl(tmp_path, site(shop()).url, "-a", "max_items=3")[0].returncode == 0


@pytest.mark.parametrize("notice", [NOTICE, product("<p>$50.00</p>", name="Gift card")])
def test_one_page_at_many_products_addresses_is_a_notice(site, tmp_path, notice):
    walled = dict.fromkeys(("/p/1", "/p/2", "/p/3"), notice)
    process, items = crawl(tmp_path, site(shop(5) | walled).url, *REPORT)
    assert (process.returncode, paths(items)) == (3, ["/p/0", "/p/4"])
    assert causes(tmp_path) == dict.fromkeys(walled, "notice")


def test_a_night_of_maintenance_leaves_no_trace(site, tmp_path):
    served = site(shop())
    before = night(tmp_path, served.url)[1]
    served.pages = lambda _: NOTICE
    process, after = night(tmp_path, served.url)
    assert (process.returncode, after, changes(tmp_path, status=3)) == (1, before, [])
    served.pages = shop()
    night(tmp_path, served.url)
    assert changes(tmp_path) == []


@pytest.mark.parametrize(
    ("answer", "is_gone"),
    [
        (page("<h1>Product not found</h1>", title="Paperworks"), True),
        (page("<h1>Sorry</h1><p>This product does not exist.</p>", title="Paperworks"), True),
        (redirect("/", 301), True),
        (redirect("/", 307), False),
        (redirect("/p/2"), False),
    ],
)
def test_a_product_without_a_card_is_gone_only_if_its_page_says_so(site, tmp_path, answer, is_gone):
    served = site(shop())
    night(tmp_path, served.url)
    served.pages = without_cards(shop(), 1) | {"/p/1": answer}
    status = 0 if is_gone else 3
    assert night(tmp_path, served.url)[0].returncode == status
    assert changes(tmp_path, status=status) == ([("gone", "p/1", "11.00", None)] if is_gone else [])
