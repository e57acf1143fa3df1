"""Stores under the paths of a mall."""

import json
import re
import sqlite3

import pytest

from autoscrape.crawling.plan import Plan
from autoscrape.crawling.stores import store_of
from autoscrape.crawling.strategies import SITE
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.parsing import parse
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.text.lexicon import load_lexicon
from autoscrape.plugin.site_rules import RulesBySite
from autoscrape.urls.site import Site
from tests.crawling.sites import paths
from tests.nights import changes, night
from tests.pages import cards, shop
from tests.running import crawl

MALL = "https://mall.example"


def links(*hrefs):
    return "".join(f'<a href="{href}">Goods</a>' for href in hrefs)


def grid(folder):
    return "<ul>" + cards().replace('href="/', f'href="{folder}/') + "</ul>"


@pytest.mark.parametrize(
    ("path", "html", "folder"),
    [
        ("/oak/", links("/oak/", "/oak/desk", "/elm/"), "/oak"),
        (
            "/oak/index.html",
            '<a href="/oak/">Home</a>' + links("/", "/elm/") + grid("/oak"),
            "/oak",
        ),
        ("/s/oak/desk", '<a class="logo" href="/s/oak">O</a>' + grid("/s/oak"), "/s/oak"),
        ("/oak/", links("/oak/", "/oak/desk") + grid("https://item.mall.example/oak"), "/oak"),
        ("/desk/", links("/desk/", "/desk/trays") + grid(""), None),
        ("/desk/", links("/", "/desk/", "/pens/", "/desk/trays") + grid("/desk"), None),
        ("/en/", '<a href="/en/">Home</a>' + grid("/en"), None),
    ],
)
def test_a_store_is_told_from_a_category(path, html, folder):
    plan = Plan.read([SITE], MALL + path).of(Site.of(MALL), RulesBySite())
    store = store_of(plan, MALL + path, Page(Tree(parse(html)), MALL + path, load_lexicon()))
    assert (store and store.folder) == folder


def mall(*names):
    """Each store sells the same four products, with the same codes, and links the others."""
    others, pages = links(*(f"/{name}/" for name in names)), {}
    for name in names:
        for path, html in shop(4).items():
            html = html.replace('href="/', f'href="/{name}/').replace(
                "<footer>", f"<footer>{others}"
            )
            code = f"<p>SKU: PW-100{path[-1]}</p>" * path.startswith("/p/")
            html = html.replace(">Paperworks</a>", ">Home</a>").replace(
                "<button>", f"{code}<button>"
            )
            pages[f"/{name}{path}"] = html
    return pages


def products_of(*names):
    return sorted(f"/{name}/p/{n}" for name in names for n in range(4))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "options"),
    [
        ("", ()),
        ("", ("--workers", "2", "-a", "strategy=cards")),
        ("desk", ("-a", "strategy=category")),
    ],
)
def test_each_listed_store_is_a_site(site, tmp_path, start, options):
    served = site(mall("oak", "elm", "ash"))
    starts = (f"{served.url}{name}/{start}" for name in ("oak", "elm"))
    process, items = crawl(tmp_path, *starts, site(shop(0)).url, *options, "--report", "r.json")
    assert paths(items) == products_of("oak", "elm")
    report = json.loads((tmp_path / "r.json").read_text())["sites"]
    stores = [f"{served.host}/{name}" for name in ("elm", "oak")]
    assert [(row["site"], row["items"]) for row in report[:-1]] == [(s, 4) for s in stores]
    assert sorted({item["site"] for item in items}) == stores
    assert not [path for path in served.asked if path.startswith("/ash")], process.stderr


@pytest.mark.slow
def test_a_table_can_name_a_store(site, tmp_path):
    served = site(mall("oak", "elm"))
    (tmp_path / "sites.toml").write_text(f'["{served.host}/oak"]\ncurrency = "CAD"\nmax_items = 2')
    starts = served.url + "oak/", served.url + "elm/"
    _, items = crawl(tmp_path, *starts, "-s", "AUTOSCRAPE_SITES=sites.toml")
    assert sorted(item["currency"] for item in items) == ["CAD"] * 2 + ["USD"] * 4


@pytest.mark.slow
def test_a_history_that_knew_only_the_host_carries_on(site, tmp_path):
    served = site(mall("oak", "elm"))
    night(tmp_path, served.url + "oak/")
    with sqlite3.connect(tmp_path / "prices.sqlite") as db:
        for table in ("products", "site_runs"):
            db.execute(f"UPDATE {table} SET site = ?", [served.host])
    db.close()
    for path in ("/oak/p/1", "/oak/desk"):
        served.pages[path] = re.sub(r"\$11", "$9", served.pages[path])
    starts = served.url + "oak/", served.url + "elm/"
    assert night(tmp_path, *starts)[0].returncode == 0
    assert changes(tmp_path) == [("price", "oak/p/1", "11.00", "9.00")]

    served.pages["/elm/"] = 403, {}, ""
    process, items = night(tmp_path, *starts)
    assert (process.returncode, paths(items)) == (3, products_of("oak"))
    assert f"{served.host}/elm" in process.stderr
