"""Asking a shop's own search."""

import json
import re
from urllib.parse import parse_qs, quote

import pytest

from autoscrape.crawling.search.forms import searches_on
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.parsing import parse
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.text.lexicon import load_lexicon
from tests.crawling.sites import XML, paths, sitemap
from tests.nights import changes, night
from tests.pages import OTHERS, card, listing, script, shop
from tests.running import crawl

HOME = "https://paperworks.example/"
ACTION = {"potentialAction": {"@type": "SearchAction", "target": "/s/{search_term_string}"}}
FORM = '<form action="/find"><input type="hidden" name="in" value="all"><input name="q"></form>'


@pytest.mark.parametrize(
    ("html", "asked"),
    [
        (FORM, (f"find?in=all&q={quote('茶', encoding='shift_jis')}", b"")),
        (
            '<form method="post" accept-charset="UTF-8"><select name="c"><option value="0">'
            '</select><input name="w"><button>検索</button></form>',
            ("", b"c=0&w=%E8%8C%B6"),
        ),
        ('<form action="/s"><input name="q" disabled></form>', ("s?q=%92%83", b"")),
        (script(json.dumps(ACTION)), ("s/%E8%8C%B6", b"")),
        ('<form action="/newsletter"><input name="q"></form>', None),
        ('<form action="/store-locator"><input name="near" placeholder="Search"></form>', None),
        ('<form action="/cart/add"><input type="search" name="code"></form>', None),
        ('<form method="post"><input name="text"><button>Send</button></form>', None),
    ],
)
def test_only_a_search_form_is_filled_in(html, asked):
    root = parse(html)
    found = searches_on(Page(Tree(root), HOME, load_lexicon()), root, "shift_jis")
    assert [search.request("茶") for search in found] == (
        [(HOME + asked[0], asked[1])] if asked else []
    )


def searchable(site, **more):
    pages = shop(12) | more
    pages["/"] = pages["/"].replace("</header>", f"{FORM}</header>")

    def answer(path):
        if not path.startswith("/find?in=all"):
            return pages.get(path)
        word = parse_qs(path)["q"][0].split()[0]
        found = [n for n in range(12) if word in OTHERS[n % 4] or n == 0]
        cards = "".join(card(n, f"{OTHERS[n % 4]} No. {n}", f"${10 + n}.00") for n in found)
        return listing(re.sub(r'(/p/\d+)"', rf'\1?q={quote(parse_qs(path)["q"][0])}"', cards))

    return site(answer)


@pytest.mark.slow
def test_only_results_that_may_match_are_visited(site, tmp_path):
    served = searchable(site)
    rows = "Name,Price,EAN\nOak pencil tray,9.00,\nZinc watering can,5.00,4006381333932\n"
    (tmp_path / "mine.csv").write_text(rows)
    process, items = crawl(tmp_path, served.url, "--search", "mine.csv")
    assert (process.returncode, paths(items)) == (0, ["/p/10", "/p/2", "/p/6"])
    assert {"/p/0", "/desk"}.isdisjoint(served.asked)
    assert "line 3" in process.stderr


@pytest.mark.slow
def test_a_search_leaves_the_rest_of_the_history_alone(site, tmp_path):
    served = searchable(site)
    night(tmp_path, served.url)
    served.asked.clear()
    process, items = night(tmp_path, served.url, "--search", "Zinc watering can")
    assert (process.returncode, items, changes(tmp_path)) == (0, [], [])
    assert not [path for path in served.asked if path.startswith("/p/")]


@pytest.mark.slow
def test_where_searching_is_forbidden_cards_and_sitemaps_are_chosen_by_their_words(site, tmp_path):
    unlisted = {"/oak-pencil-tray-xl": shop(15)["/p/14"], "/felt-mat": shop(16)["/p/15"]}
    more = {"/robots.txt": "User-agent: *\nDisallow: /find", **unlisted}
    served = searchable(site, **more, **{"/sitemap.xml": (200, XML, sitemap("url", unlisted))})
    process, items = crawl(tmp_path, served.url, "--search", "oak pencil tray")
    expected = ["/oak-pencil-tray-xl", "/p/10", "/p/2", "/p/6"]
    assert (process.returncode, paths(items)) == (0, expected)
    assert not [path for path in served.asked if path.startswith(("/find", "/felt", "/p/3"))]
