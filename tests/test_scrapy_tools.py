"""Scrapy's own commands and idioms."""

import csv
import re
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from autoscrape.demo import pages_of
from tests.pages import OTHERS, shop
from tests.running import AUTOSCRAPE, QUICK, crawl, read_feed, run

CHECKOUT = Path(__file__).parents[1]
MANUAL = (CHECKOUT / "docs/existing-project.md").read_text()
RECIPES = dict(re.findall(r"```python\n(# (?:\w+)\.py)\n(.*?)```", MANUAL, re.S))
SETTINGS = """
import json
ADDONS = {"autoscrape.Addon": 500}
SPIDER_MODULES = ["autoscrape.crawling.products", "autoscrape.crawling.articles", "spider"]
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
ITEM_PIPELINES = {"project.Telling": 300}
class Telling:
    def process_item(self, item):
        print("piped", json.dumps(item) if isinstance(item, dict) else item)
        return item
"""
CARRYING = """
import scrapy
class Carrying(scrapy.Spider):
    name = "carrying"
    def parse(self, response):
        yield from response.follow_all(css="nav a", callback=self.parse)
        yield from response.follow_all(css=".card a", callback=self.product)
    def product(self, response):
        item = {"price": None, "note": response.url[-1]}
        yield response.follow("/", self.finish, dont_filter=True, %s={"item": item})
    def finish(self, response, item=None):
        yield item or response.meta["item"]
"""
NAMES = sorted(f"{name} No. {n}" for n, name in enumerate(OTHERS))


@pytest.fixture
def scrapy(tmp_path):
    def command(*arguments, spider="", start=None):
        (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = project")
        (tmp_path / "project.py").write_text(SETTINGS)
        starting = f"\nimport scrapy\nscrapy.Spider.start_urls = [{start!r}]" if start else ""
        (tmp_path / "spider.py").write_text(spider + starting)
        process = run([sys.executable, "-B", "-m", "scrapy", *arguments], tmp_path)
        assert "Traceback" not in process.stderr, process.stderr
        return process

    return command


def test_the_spiders_are_listed(scrapy):
    assert scrapy("list").stdout.split() == ["articles", "products"]
    in_checkout = run([sys.executable, "-m", "scrapy", "list"], CHECKOUT)
    assert in_checkout.stdout.split() == ["articles", "products"]


def test_the_shell_extracts_from_its_response_and_pipes_nothing(site, scrapy):
    code = "__import__('autoscrape').extract(response).items[0].url"
    url = site(shop()).url + "p/1"
    assert scrapy("shell", url, "-c", code).stdout.strip() == url


def test_parse_shows_the_item_and_pipes_nothing(site, scrapy):
    shown = scrapy("parse", "--spider=products", "--nocolour", site(shop()).url + "p/1").stdout
    assert "Linen Notebook A5 No. 1" in shown
    assert "piped" not in shown


@pytest.mark.parametrize(
    ("arguments", "cause"), [((), "urls"), (("-a", "max_page=3"), "did you mean max_pages")]
)
def test_a_wrong_argument_gets_one_line(scrapy, arguments, cause):
    process = scrapy("crawl", "products", *arguments)
    assert process.returncode
    assert cause in process.stderr.splitlines()[-1]


@pytest.mark.parametrize("carrier", ["cb_kwargs", "meta"])
def test_an_item_that_is_passed_on_is_filled_from_its_product_page(site, scrapy, tmp_path, carrier):
    settings = ("-s", "AUTOSCRAPE_FEILDS=name")
    process = scrapy(
        *("crawl", "carrying", "-O", "feed.jsonl", *settings),
        spider=CARRYING % carrier,
        start=site(shop(4)).url,
    )
    rows = sorted((i["note"], float(i["price"])) for i in read_feed(tmp_path / "feed.jsonl"))
    assert rows == [(str(n), 10 + n) for n in range(4)]
    assert "did you mean AUTOSCRAPE_FIELDS" in process.stderr


@pytest.mark.parametrize("name", ["links", "offers", "loaded"])
def test_the_manuals_recipes(site, scrapy, tmp_path, name):
    served = site(shop(4))
    recipe = RECIPES[f"# {name}.py"].replace("https://shop.example/", served.url)
    scrapy("crawl", name, "-O", "feed.jsonl", spider=recipe)
    items = read_feed(tmp_path / "feed.jsonl")
    assert sorted(item.get("name") or item["title"] for item in items) == NAMES
    assert sorted(float(item.get("price") or item["cost"]) for item in items) == [10, 11, 12, 13]


def test_your_own_spider_keeps_a_history(site, scrapy, tmp_path):
    served = site(shop(4))
    recipe = RECIPES["# links.py"].replace("https://shop.example/", served.url)
    for price in ("$11.00", "$7.00"):
        served.pages["/p/1"] = served.pages["/p/1"].replace("$11.00", price)
        scrapy("crawl", "links", "-s", "AUTOSCRAPE_HISTORY=prices.sqlite", spider=recipe)
    assert "7.00" in run([*AUTOSCRAPE, "changes", "prices.sqlite"], tmp_path).stdout


def test_download_slots_may_name_the_host(site, tmp_path):
    served = site(shop(4))
    crawl(tmp_path, served.url, "-s", 'DOWNLOAD_SLOTS={"127.0.0.1": {"delay": 0.5}}')
    assert served.times[-1] - served.times[-4] > 0.6


def test_a_csv_of_products_and_articles_has_the_columns_of_both(site, scrapy, tmp_path):
    starts = [site(shop(4)).url, site(pages_of("korean_news")).url]
    spider = f"""
import scrapy
class Mixed(scrapy.Spider):
    name, start_urls = "mixed", {starts!r}
    def parse(self, response):
        yield from response.follow_all(css="a")
"""
    roles = ("-s", "AUTOSCRAPE_ROLES=main,article")
    scrapy("crawl", "mixed", *QUICK, *roles, "-O", "feed.csv", spider=spider)
    with (tmp_path / "feed.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [sum(bool(row[field]) for row in rows) for field in ("price", "headline")] == [4, 6]


def test_version():
    assert version("scrapy-autoscrape") in run([*AUTOSCRAPE, "--version"]).stdout
