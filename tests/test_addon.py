"""Real crawls by spiders that know nothing of the plugin."""

import io
import json
import re
import sys
import textwrap

import pytest
from itemadapter import ItemAdapter
from PIL import Image
from scrapy.settings import Settings

import autoscrape
from autoscrape.demo import SHOPS, catalogue, pages_of
from autoscrape.middlewares import BlocksMiddleware
from tests.pages import NAME, OTHERS, RECOMMENDED, listing, product, shop
from tests.running import read_feed, run

ADDON = 'ADDONS = {"autoscrape.Addon": 500}'
BY_NAME = """
DOWNLOADER_MIDDLEWARES = {"autoscrape.middlewares.BlocksMiddleware": 540}
SPIDER_MIDDLEWARES = {"autoscrape.middlewares.ItemsMiddleware": 10}
ITEM_PIPELINES = {"autoscrape.pipelines.VotingPipeline": 0}
"""
FOLLOW = """
def parse(self, response):
    yield from response.follow_all(css="a")
"""
PRODUCT = product('<p class="price">$34.00</p>', RECOMMENDED)


@pytest.fixture
def scrapy(tmp_path):
    def crawl(urls, callbacks, settings=ADDON, preamble="", name="plain"):
        (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = project")
        (tmp_path / "project.py").write_text(
            f"SPIDER_MODULES = ['spider']\n"
            f"TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False\n{settings}"
        )
        (tmp_path / "spider.py").write_text(
            f"import scrapy\n{textwrap.dedent(preamble)}\nclass Plain(scrapy.Spider):\n"
            f"    name = {name!r}\n    start_urls = {urls!r}\n"
            + textwrap.indent(textwrap.dedent(callbacks), "    ")
        )
        command = [sys.executable, "-B", "-m", "scrapy", "crawl", name, "-O", "feed.jsonl"]
        process = run(command, tmp_path)
        assert process.returncode == 0, process.stderr
        assert "Warning:" not in process.stderr
        crawl.log = process.stderr
        return read_feed(tmp_path / "feed.jsonl")

    return crawl


@pytest.mark.parametrize("settings", [ADDON, BY_NAME], ids=["addon", "by-name"])
def test_a_spider_that_only_follows_links_becomes_an_extractor(site, scrapy, settings):
    sites = [site(pages_of(name)) for name in (*SHOPS, "korean_news")]
    items = scrapy([s.url for s in sites], FOLLOW, settings)
    expected = [(entry["name"], entry["price"]) for name in SHOPS for entry in catalogue(name)]
    assert sorted((item["name"], item["price"]) for item in items) == sorted(expected)
    for item in items:
        (served,) = (s for s in sites if item["url"].startswith(s.url))
        html = served.pages["/" + item["url"].removeprefix(served.url)]
        direct = ItemAdapter(autoscrape.extract(html, item["url"]).items[0]).asdict()
        assert item["scraped_at"]
        assert item | {"scraped_at": None} == json.loads(json.dumps(direct, default=str))


@pytest.mark.parametrize(
    ("setting", "names"),
    [
        ("AUTOSCRAPE_ROLES = ['related']", OTHERS),
        ("AUTOSCRAPE_EMIT = False", []),
        ("AUTOSCRAPE_MIN_CONFIDENCE = 1.1", []),
    ],
)
def test_settings_choose_what_is_emitted(site, scrapy, setting, names):
    url = site({"/p/organiser": PRODUCT}).url + "p/organiser"
    items = scrapy([url], "def parse(self, response): pass", f"{ADDON}\n{setting}")
    assert [item["name"] for item in items] == names


def test_every_kind_of_item_is_filled_and_never_overwritten(site, scrapy):
    preamble = """
    import dataclasses, decimal, attrs, pydantic
    class Classic(scrapy.Item):
        title, price, currency = scrapy.Field(), scrapy.Field(), scrapy.Field()
    @dataclasses.dataclass
    class Data:
        currency: str; title: str = ""; price: object = None
    @attrs.define
    class Attrs:
        currency: str; title: object = None; price: object = None
    class Model(pydantic.BaseModel):
        currency: str; title: str | None = None; price: decimal.Decimal | None = None
    """
    callbacks = """
    async def parse(self, response):
        for kind in (Classic, Data, Attrs, Model, dict):
            yield kind(currency="mine")
    """
    url = site({"/p/organiser": PRODUCT}).url + "p/organiser"
    items = scrapy([url], callbacks, ADDON + "\nAUTOSCRAPE_FIELD_MAP = {'name': 'title'}", preamble)
    *declared, open_ended = sorted(items, key=len)
    assert declared == [{"title": NAME, "price": "34.00", "currency": "mine"}] * 4
    assert open_ended.items() >= declared[0].items()
    assert open_ended.keys() == {*vars(autoscrape.Product())} ^ {"name", "title"}


def test_an_item_is_filled_from_the_card_with_its_url(site, scrapy):
    served = site({"/desk": listing(), "/p/organiser": PRODUCT})
    callbacks = """
    def parse(self, response):
        yield {"url": "/p/2"}
        yield {"url": "/elsewhere"}
    """
    items = scrapy([served.url + "desk", served.url + "p/organiser"], callbacks)
    assert (
        sorted((i["url"], i.get("name")) for i in items)
        == [("/elsewhere", None)] * 2 + [("/p/2", OTHERS[2])] * 2
    )


def test_the_pipeline_finds_a_page_by_url_without_the_spider_middleware(site, scrapy):
    settings = "\n".join(line for line in BY_NAME.splitlines() if "SPIDER" not in line)
    url = site({"/p/organiser": PRODUCT}).url + "p/organiser"
    (item,) = scrapy([url], "def parse(self, response): yield {'url': response.url}", settings)
    assert item["name"] == NAME


def test_meta_errors_and_limits(site, scrapy):
    pages = {
        "/out": PRODUCT,
        "/told": listing(),
        "/gone": (404, {}, PRODUCT),
        "/json": (200, {"Content-Type": "application/json"}, "{}"),
        "/deep": "<div>" * 3000,
        "/fails": PRODUCT,
    }
    callbacks = """
    handle_httpstatus_list = [404]
    metas = {"out": {"autoscrape": False}, "told": {"autoscrape_page_type": "product"},
             "fails": {"autoscrape_page_type": "no such type"}}
    async def start(self):
        for url in self.start_urls:
            yield scrapy.Request(url, meta=self.metas.get(url.split("/")[-1]))
    def parse(self, response):
        yield {"path": response.url.split("/")[-1]}
    """
    url = site(pages).url
    items = scrapy([url + path[1:] for path in pages], callbacks)
    assert len(items) == len(pages)
    assert [(item["path"], item["role"]) for item in items if len(item) > 1] == [("told", "main")]
    assert "'autoscrape/errors': 1" in scrapy.log
    assert "'autoscrape/pages/past_limit': 1" in scrapy.log
    assert "depth limit" in scrapy.log


def test_http_cache(site, scrapy):
    served = site(shop())
    first = scrapy([served.url], FOLLOW, ADDON + "\nHTTPCACHE_ENABLED = True")
    served.asked.clear()
    second = scrapy([served.url], FOLLOW, ADDON + "\nHTTPCACHE_ENABLED = True")
    assert served.asked == []
    assert len(first) == 8
    assert sorted(i["name"] for i in first) == sorted(i["name"] for i in second)


def test_jobdir(site, scrapy):
    url, settings = site(shop(24)).url, ADDON + "\nJOBDIR = 'job'\nCONCURRENT_REQUESTS = 1"
    first = scrapy([url], FOLLOW, settings + "\nCLOSESPIDER_ITEMCOUNT = 2")
    second = scrapy([url], FOLLOW, settings)
    assert 0 < len(first) < 24
    assert len({item["name"] for item in first + second}) == len(first + second) == 24


def test_responses_are_freed(site, scrapy):
    callbacks = """
    def parse(self, response):
        yield from response.follow_all(css="a")
        if "/p/" in response.url:
            yield {}
    def closed(self, reason):
        gc.collect()
        alive = [o for o in gc.get_objects() if isinstance(o, (HtmlResponse, Tree))]
        self.logger.info("alive: %s", "few" if len(alive) < 10 else len(alive))
    """
    preamble = """
    import gc
    from scrapy.http import HtmlResponse
    from autoscrape.extraction.document.tree import Tree
    """
    assert len(scrapy([site(shop(40)).url], callbacks, preamble=preamble)) == 40
    assert "alive: few" in scrapy.log


def test_a_projects_own_products_spider_wins(site, scrapy):
    items = scrapy(
        [site({"/": "hello"}).url], "def parse(self, response): yield {'own': 1}", name="products"
    )
    assert items == [{"own": 1}]


def test_the_addon_leaves_a_users_choices_alone():
    settings = Settings(
        {
            "DOWNLOADER_MIDDLEWARES": {"autoscrape.middlewares.BlocksMiddleware": 123},
            "FEED_EXPORTERS": {"csv": "mine.Exporter"},
        }
    )
    before = settings.copy_to_dict()
    autoscrape.Addon().update_settings(settings)
    changed = {name for name, value in settings.copy_to_dict().items() if value != before[name]}
    assert changed == {"SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "FEED_EXPORTERS"}
    assert settings["FEED_EXPORTERS"]["csv"] == "mine.Exporter"
    assert BlocksMiddleware not in settings["DOWNLOADER_MIDDLEWARES"]


NO_BLOCKS = 'DOWNLOADER_MIDDLEWARES = {"autoscrape.middlewares.BlocksMiddleware": None}'
NO_VOTES = 'ITEM_PIPELINES = {"autoscrape.pipelines.VotingPipeline": None}'


@pytest.mark.parametrize(
    ("off", "ours", "named"),
    [
        ("", [("34.00", "USD", "InStock")], []),
        (NO_VOTES, [("34.00", None, None)], ["VotingPipeline"]),
        (NO_BLOCKS, [], ["BlocksMiddleware"]),
        (f"{NO_BLOCKS}\n{NO_VOTES}", [], ["BlocksMiddleware", "VotingPipeline"]),
    ],
    ids=["on", "no-votes", "no-blocks", "neither"],
)
def test_each_component_is_its_stage(site, scrapy, off, ours, named):
    url = site({"/p/ours": PRODUCT, "/p/mine": PRODUCT}).url
    callbacks = """
    def parse(self, response):
        yield response.follow("/p/mine", self.mine)
    def mine(self, response):
        yield {"mine": 1}
    """
    items = scrapy([url + "p/ours"], callbacks, f"{ADDON}\n{off}")
    (mine,) = (item for item in items if "mine" in item)
    assert [(i["price"], i["currency"], i["availability"]) for i in items if i != mine] == ours
    assert ("price" in mine) == (not off)
    warnings = [line for line in scrapy.log.splitlines() if "[autoscrape] WARNING" in line]
    assert len(warnings) == bool(off)
    assert re.findall(r"(\w+) is off", "".join(warnings)) == named


def test_our_item_is_completed_after_a_pipeline_copied_it_and_a_middleware_its_page(site, scrapy):
    preamble = """
    import copy
    class Copying:
        def process_item(self, item):
            return copy.copy(item)
        def process_response(self, request, response):
            return response.replace(body=response.body.replace(b"$34", b"$35"))
    """
    settings = BY_NAME.replace(": 0}", ': 9, "spider.Copying": 1}')
    settings = settings.replace("540}", '540, "spider.Copying": 1}')
    url = site({"/p/organiser": PRODUCT}).url + "p/organiser"
    (item,) = scrapy([url], "def parse(self, response): pass", settings, preamble)
    assert (item["price"], item["currency"]) == ("35.00", "USD")


@pytest.mark.parametrize("is_on", [False, True])
def test_style_sheets_are_fetched_only_when_asked_for(site, scrapy, is_on):
    link = '<link rel="stylesheet" href="/site.css">'
    html = product('<p class="price">$34.00</p><p class="z">Sold out</p>', head=link)
    sheet = 200, {"Content-Type": "text/css"}, ".z {display: none}"
    served = site({"/": html, "/site.css": sheet})
    settings = ADDON + "\nAUTOSCRAPE_STYLESHEETS = True" * is_on
    (item,) = scrapy([served.url], "def parse(self, response): pass", settings)
    assert ("/site.css" in served.asked) == is_on
    assert item["availability"] == ("InStock" if is_on else "OutOfStock")


DETAILED = product('<p>4.5/5 stars</p><p class="price">$34.00</p>')
OWN_ITEM = 'def parse(self, response): yield {"url": response.url}'


@pytest.mark.parametrize(
    ("setting", "added"),
    [
        ("", {"rating": 4.5, "mpn": None}),
        ("AUTOSCRAPE_FIELDS = ['price', 'rating']", {"rating": 4.5}),
        ("AUTOSCRAPE_FIELD_MAP = {'rating': 'stars'}", {"stars": 4.5, "mpn": None}),
    ],
)
def test_a_dict_gets_every_field_unless_you_choose(site, scrapy, setting, added):
    (item,) = scrapy([site({"/": DETAILED}).url], OWN_ITEM, f"{ADDON}\n{setting}")
    assert {name: item[name] for name in item.keys() & {"rating", "stars", "mpn"}} == added


@pytest.mark.parametrize(
    "setting",
    ["AUTOSCRAPE_FIELDS = ['image_urls']", "AUTOSCRAPE_FIELD_MAP = {'image': 'image_urls'}"],
)
def test_pictures_reach_the_images_pipeline(site, scrapy, tmp_path, setting):
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "JPEG")
    served = site({"/": DETAILED, "/plain": DETAILED.replace("<img", "<br")})
    served.pages["/main.jpg"] = 200, {"Content-Type": "image/jpeg"}, picture.getvalue()
    pipeline = (
        'ITEM_PIPELINES = {"scrapy.pipelines.images.ImagesPipeline": 100}\nIMAGES_STORE = "images"'
    )
    items = scrapy([served.url, served.url + "plain"], OWN_ITEM, f"{ADDON}\n{pipeline}\n{setting}")
    assert sorted(len(item["images"]) for item in items) == [0, 1]
    assert len(list((tmp_path / "images").rglob("*.jpg"))) == 1
