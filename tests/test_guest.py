"""The one line of settings leaves a working project as it was."""

import csv
import json
import sys

import openpyxl
import pytest

from tests.pages import product, shop
from tests.running import read_feed, run

SPIDER = """
import dataclasses, decimal, json, scrapy
@dataclasses.dataclass
class Typed:
    price: decimal.Decimal | None = None
    regular_price: float | None = None
class Telling:
    def process_item(self, item):
        print(json.dumps(item) if isinstance(item, dict) else item)
        return dict(item) if isinstance(item, dict) else item
class Own(scrapy.Spider):
    name, start_urls = "own", {urls!r}
    def parse(self, response):
        {body}
"""
SALE = product('<del>$40.00</del> <p class="price">$34.00</p>', name="=1+2 Desk Organiser")


@pytest.fixture
def scrapy(tmp_path):
    def crawl(urls, body, *arguments, addon=True):
        (tmp_path / "own.py").write_text(SPIDER.format(urls=urls, body=body))
        settings = ["TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0"]
        settings += ['ITEM_PIPELINES={"own.Telling": 300}', "SPIDER_MODULES=own"]
        settings += ['ADDONS={"autoscrape.Addon": 500}'] if addon else []
        options = [part for setting in settings for part in ("-s", setting)]
        command = [sys.executable, "-B", "-m", "scrapy", "runspider", "own.py"]
        process = run([*command, *options, *arguments], tmp_path)
        assert "Traceback" not in process.stderr, process.stderr
        return process

    return crawl


@pytest.mark.parametrize(
    ("word", "arguments", "count"),
    [("Linen", (), 1), ("Marble", (), 0), ("Marble", ("-s", "AUTOSCRAPE_EMIT=1"), 4)],
)
def test_a_callback_that_filters_gets_no_extra_items(
    site, scrapy, tmp_path, word, arguments, count
):
    url = site(shop(4)).url
    body = f"if {word!r} in response.text: yield {{}}"
    process = scrapy([f"{url}p/{n}" for n in range(4)], body, "-O", "a.jsonl", *arguments)
    assert len(read_feed(tmp_path / "a.jsonl")) == count
    assert ("set AUTOSCRAPE_EMIT" in process.stderr) == (count == 0)


def test_the_users_cells_stay_as_scrapy_writes_them_and_ours_are_guarded(site, scrapy, tmp_path):
    urls = [site({"/": SALE}).url]
    body = "yield {'tel': '+49 30 1234', 'tags': ['a', 'ü'], 'sum': decimal.Decimal('1E+3').real}"
    arguments = ("-s", "ITEM_PIPELINES={}")
    scrapy(urls, body, *arguments, "-O", "plain.csv", addon=False)
    scrapy(urls, body, *arguments, "-O", "ours.csv")
    plain, ours = ((tmp_path / f"{n}.csv").read_bytes().splitlines() for n in ("plain", "ours"))
    assert [longer[: len(line)] for line, longer in zip(plain, ours, strict=True)] == plain
    (row,) = csv.DictReader(map(bytes.decode, ours))
    assert row["name"] == "'=1+2 Desk Organiser"
    assert json.loads(row["image_urls"]) == [urls[0] + "main.jpg"]


def test_amounts_are_plain_json_unless_a_field_asks_for_more(site, scrapy, tmp_path):
    urls = [site({"/": SALE}).url]
    assert (
        '"price": "34.00"'
        in scrapy(urls, "yield {}", "-s", 'FEEDS={"a.xlsx": {"format": "xlsx"}}').stdout
    )
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["C2"].value == 34
    assert "price=Decimal('34.00'), regular_price=40.0" in scrapy(urls, "yield Typed()").stdout
    untyped = "yield dataclasses.make_dataclass('Untyped', [('price', object, None)])()"
    assert "Decimal" in scrapy(urls, untyped, "-s", "AUTOSCRAPE_JSON_VALUES=0").stdout
