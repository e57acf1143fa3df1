"""The generic spiders among a project's own settings, components and code."""

import json
import re
import sys
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from jupyter_client.manager import start_new_kernel

import autoscrape
from tests.nights import changes, offer
from tests.pages import shop
from tests.running import QUICK, crawl, free_port, read_feed, run, wait_until

pytestmark = pytest.mark.slow

MANUAL = (Path(__file__).parents[2] / "docs/crawling.md").read_text()
QUICK_SETTINGS = dict(setting.split("=") for setting in QUICK[1::2])
SETTINGS = """
ADDONS = {"autoscrape.Addon": 500}
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
class Idle:
    def process_item(self, item): return item
"""


@pytest.fixture
def scrapy(tmp_path):
    def command(*arguments, settings="", spider=""):
        (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = project")
        (tmp_path / "project.py").write_text(SETTINGS + settings)
        (tmp_path / "spider.py").write_text(spider)
        options = [*QUICK, "-s", "SPIDER_MODULES=spider"] if spider else QUICK
        command = [sys.executable, "-B", "-m", "scrapy", "crawl", *options, *arguments]
        process = run([*command, "-O", "feed.jsonl"], tmp_path)
        return process, read_feed(tmp_path / "feed.jsonl")

    return command


@pytest.mark.parametrize(
    "settings",
    [
        "EXTENSIONS = {Idle: 1}",
        "EXTENSIONS = {'scrapy.extensions.feedexport.FeedExporter': 7}",
        "DOWNLOADER_MIDDLEWARES = {Idle: 1}",
        "from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware\n"
        "DOWNLOADER_MIDDLEWARES = {RobotsTxtMiddleware: 90}",
        "SPIDER_MIDDLEWARES = {Idle: 1}",
        "ITEM_PIPELINES = {Idle: 1}",
        "DOWNLOAD_HANDLERS = {'s3': None}",
        "DOWNLOAD_SLOTS = {'other.example': {'delay': 1}}",
        "DEFAULT_REQUEST_HEADERS = {'X-Store': '7'}",
        "FEED_EXPORTERS = {'pickle': None}",
        "FEED_STORAGES = {'ftp': None}",
    ],
)
def test_a_projects_dict_setting_displaces_nothing(site, scrapy, tmp_path, settings):
    pages = {"/robots.txt": "User-agent: *\nCrawl-delay: 0.3", "/p/0": offer(0, "€5.00")}
    served = site(shop(1) | pages)
    (tmp_path / "feed.jsonl").write_text('{"old": 1}\n')
    process, items = scrapy("products", "-a", f"urls={served.url}", settings=settings)
    assert [(item["price"], item["currency"]) for item in items] == [("5.00", "EUR")]
    assert min(b - a for a, b in pairwise(served.times[1:])) >= 0.3
    for component in ("Feeds", "PrivateLiterals", "ItemsMiddleware"):
        assert component in process.stderr
    assert "feedexport/success_count/WholeFileStorage" in process.stderr


@pytest.mark.parametrize(
    ("settings", "missing"),
    [
        ("EXTENSIONS = {'scrapy.extensions.feedexport.FeedExporter': None}", "Feeds"),
        (
            "class Wiping:\n"
            "    def update_settings(self, settings):\n"
            "        settings.set('DOWNLOADER_MIDDLEWARES', {}, 'cmdline')\n"
            "ADDONS[Wiping] = 900",
            "PrivateLiterals",
        ),
    ],
)
def test_a_missing_component_is_refused(site, scrapy, settings, missing):
    served = site(shop(1))
    process, _ = scrapy("products", "-a", f"urls={served.url}", settings=settings)
    assert (process.returncode, served.asked) == (1, [])
    assert re.search(f"this spider needs .*{missing}", process.stderr)


def test_a_crawl_can_be_halted_before_it_starts(site, scrapy):
    settings = """
from autoscrape.plugin.halt import halt
class Halting:
    @classmethod
    def from_crawler(cls, crawler):
        halt(crawler, "the disk is full")
        return cls()
EXTENSIONS = {Halting: 1}"""
    served = site(shop(1))
    process, _ = scrapy("products", "-a", f"urls={served.url}", settings=settings)
    assert served.asked == []
    assert "Spider closed (halted)" in process.stderr
    assert "Traceback" not in process.stderr


@pytest.mark.parametrize(
    ("setting", "tries"),
    [
        ("RETRY_TIMES=1", (2, 1, 2)),
        ("RETRY_HTTP_CODES=404", (1, 2, 2)),
        ("RETRY_EXCEPTIONS=builtins.KeyError", (2, 1, 1)),
    ],
)
def test_the_settings_choose_what_is_retried(site, tmp_path, setting, tries):
    pages = shop() | {"/p/0": (500, {}, ""), "/p/3": None}

    def reply(path):
        if path == "/p/6":
            raise ConnectionResetError
        return pages.get(path)

    served = site(reply)
    crawl(tmp_path, served.url, "-s", setting)
    assert tuple(served.asked.count(f"/p/{n}") for n in (0, 3, 6)) == tries


def test_every_failure_is_a_problem_with_its_url(site, tmp_path):
    (tmp_path / "faults.py").write_text("""
from scrapy.exceptions import DropItem
from autoscrape.extraction.drafts import Draft
complete = Draft.complete
Draft.complete = lambda d, *a: 1 / 0 if d.item.url.endswith("/4") else complete(d, *a)
class Picky:
    def process_item(self, item):
        if item.url.endswith("/2"): raise DropItem("unwanted")
        return 1 / 0 if item.url.endswith("/3") else item
""")
    pages = {"/p/0": None, "/p/1": "<div>" * 1500, "/robots.txt": "User-agent: *\nDisallow: /p/5"}
    served = site(shop() | pages)
    options = ["-s", 'ITEM_PIPELINES={"faults.Picky": 5}', "--report", "report.json", "--strict"]
    process, _ = crawl(tmp_path, served.url, *options)
    (report,) = json.loads((tmp_path / "report.json").read_text())["sites"]
    causes = {problem["url"]: problem["cause"] for problem in report["problems"]}
    assert [causes.get(f"{served.url}p/{n}") for n in range(7)] == [
        *("http_error", "past_limit", "dropped", "pipeline_error", "extraction_error", "robots"),
        None,
    ]
    assert process.returncode == 3


SUBCLASS = """
from scrapy import FormRequest
from autoscrape.spiders import ProductsSpider
class Mine(ProductsSpider):
    name, start_urls, max_items = "mine", [{url!r}], 3
    async def start(self):
        yield FormRequest(self.start_urls[0] + "enter", self.entered, formdata={{"store": "7"}})
    async def entered(self, response):
        print("sent", response.request.method, response.request.body)
        async for request in super().start():
            yield request
"""


def test_a_subclass_has_its_own_starts_arguments_and_requests(site, scrapy):
    served = site(shop() | {"/enter": "Welcome"})
    process, items = scrapy("mine", spider=SUBCLASS.format(url=served.url))
    assert len(items) == 3
    assert "sent POST b'store=7'" in process.stdout


def test_a_generic_spider_and_your_own_record_a_product_once(site, scrapy, tmp_path):
    served = site(shop(2))
    own = f"""
import scrapy
class Own(scrapy.Spider):
    name, start_urls = "own", ["{served.url}p/1"]
    def parse(self, response): yield {{}}
"""
    history = "AUTOSCRAPE_HISTORY = 'prices.sqlite'"
    alias = site({"/": (302, {"Location": served.url}, "")})
    scrapy("products", "-a", f"urls={alias.url}", settings=history)
    served.pages["/p/1"] = offer(1, "$8.00")
    scrapy("own", settings=history, spider=own)
    assert changes(tmp_path) == [("price", "p/1", "11.00", "8.00")]


def test_a_script_can_crawl_again_and_again(site):
    url = site(shop(2)).url
    for count in (1, 2):
        found = autoscrape.crawl([url], max_items=count, settings=QUICK_SETTINGS)
        assert len(found.items) == found.report["sites"][0]["items"] == count
    assert {item.price for item in found.items} == {Decimal("10.00"), Decimal("11.00")}
    with pytest.raises(autoscrape.AutoscrapeError, match=r"^strategy must be one of"):
        autoscrape.crawl(url, strategy="all")


def test_a_notebook_can_crawl(site):
    cell = f"import autoscrape\nfound = autoscrape.crawl({site(shop(2)).url!r}, "
    cell += f"settings={QUICK_SETTINGS})\nassert len(found.items) == 2"
    kernel, client = start_new_kernel(startup_timeout=150)
    try:
        assert client.execute_interactive(cell, timeout=150)["content"]["status"] == "ok"
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)


def test_the_manuals_recipe_for_scrapyd(site, tmp_path, background):
    (recipe,) = re.findall(r"```python\n# settings.py\n(.*?)```", MANUAL, re.S)
    (form,) = re.findall(r"schedule.json((?:\\\n|.)*)", MANUAL)
    port, urls = free_port(), [site(shop(2)).url for _ in range(4)]
    quick = "".join(f"{name} = {value!r}\n" for name, value in QUICK_SETTINGS.items())
    (tmp_path / "project.py").write_text(recipe + quick)
    (tmp_path / "shops.txt").write_text("\n".join(urls))
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = project")
    (tmp_path / "scrapyd.conf").write_text(
        f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.2\nitems_dir = items"
    )
    background([sys.executable, "-m", "scrapyd", "--pidfile="])
    wait_until(lambda: "web console available" in (tmp_path / "log").read_text())

    def ask(action, data=None):
        with build_opener(ProxyHandler({})).open(
            f"http://127.0.0.1:{port}/{action}", data
        ) as reply:
            return json.load(reply)

    fields = "&".join(re.findall(r"-d (\S+)", form)).replace("/srv/prices", str(tmp_path))
    for shard in "12":
        assert ask("schedule.json", fields.replace("1/2", f"{shard}/2").encode())["status"] == "ok"
    wait_until(lambda: ask("daemonstatus.json")["finished"] == 2)
    items = [item for feed in tmp_path.rglob("*.jl") for item in read_feed(feed)]
    assert sorted(item["url"] for item in items) == sorted(f"{u}p/{n}" for u in urls for n in "01")
