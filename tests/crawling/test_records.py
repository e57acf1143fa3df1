"""A site's record, and the rules that stand on it, without a crawl."""

from decimal import Decimal

import pytest
from scrapy import FormRequest, Request, Spider
from scrapy.settings import Settings

import autoscrape
from autoscrape import AutoscrapeError, Product
from autoscrape.crawling.exporting import once
from autoscrape.crawling.links import kinds
from autoscrape.crawling.plan import Plan
from autoscrape.crawling.problems import Cause, Problem, Promise
from autoscrape.crawling.records.database import Database
from autoscrape.crawling.records.items import StoredItem
from autoscrape.crawling.records.job import Job
from autoscrape.crawling.records.packing import Packed, pack, unpack
from autoscrape.crawling.scheduling.pace import Pace
from autoscrape.crawling.scheduling.site_crawl import TICKET, SiteCrawl
from autoscrape.crawling.strategies import SITE
from autoscrape.crawling.visit import Visit
from autoscrape.plugin.site_rules import RulesBySite
from autoscrape.urls.site import Site
from tests.pages import product

SHOP, HOME = Site("shop.example"), "https://shop.example/"


class Own(Spider):
    name = "own"

    def signed_in(self, response):
        pass


def opened(folder=None):
    job = Job(folder)
    job.open()
    return job


def test_a_request_comes_back_whole():
    spider = Own()
    request = FormRequest(
        HOME,
        spider.signed_in,
        formdata={"q": "théière"},
        headers={"X-Store": "7"},
        meta={"note": [1]},
        cb_kwargs={"step": 2},
        priority=5,
    )
    again = unpack(Packed(pack(request, spider).text, None), spider)
    assert again.to_dict(spider=spider) == request.to_dict(spider=spider)


def test_credentials_are_sent_but_not_stored():
    secrets = {"headers": {"Authorization": "hunter2"}, "cookies": {"id": "hunter2"}}
    request = Request(HOME, meta={"proxy": "http://ada:hunter2@proxy.example"}, **secrets)
    packed = pack(request, Own())
    assert "hunter2" not in packed.text
    assert unpack(packed, Own()).to_dict() == request.to_dict()
    assert unpack(packed._replace(withheld=None), Own()).url == HOME


def test_a_request_with_an_object_is_whole_or_nothing():
    item = Product(name="Tray")
    packed = pack(Request(HOME, cb_kwargs={"item": item}), Own())
    assert unpack(packed, Own()).cb_kwargs["item"] is item
    assert unpack(packed._replace(withheld=None), Own()) is None


def test_a_stored_request_names_no_class_but_a_requests():
    text = pack(Request(HOME), Own()).text.replace("scrapy.http.request.Request", "os.system")
    assert unpack(Packed(text, None), Own()) is None


def test_a_page_is_stored_whole_or_not_at_all(tmp_path):
    job = opened(tmp_path)
    plan = Plan.read([SITE], HOME).of(SHOP, RulesBySite())
    spider = Own(settings=Settings({"CONCURRENT_REQUESTS_PER_DOMAIN": 2}))
    crawl = SiteCrawl(spider, plan, job.record(SHOP), Pace(1, 1))
    crawl.pace.note_answer(SHOP, HOME)
    for path in "ab":
        crawl.enqueue(Request(HOME + path, meta=Visit.to_start(HOME + path).meta()))
    pages = crawl.next_request(), crawl.next_request()
    for request in pages:
        crawl.begin_reading(request)
        crawl.record.add_item(StoredItem.of(Product(url=request.url)), is_in_feed=True)

    def stored():
        record = Job(tmp_path).record(SHOP)
        return len([*record.items()]), len([*record.queue.unfetched()])

    crawl.finish(pages[0].meta[TICKET])
    assert stored() == (0, 2)
    crawl.finish(pages[1].meta[TICKET])
    assert stored() == (2, 0)


def test_what_was_learned_survives_a_resume(tmp_path):
    record = opened(tmp_path).record(SHOP)
    visit = Visit.to_start(HOME)._replace(url_kind=kinds.kind_of("deep", HOME + "day/2026/1"))
    for _ in range(3):
        assert not kinds.is_exhausted(record, visit.url_kind)
        kinds.note_fruitless(record, visit, kinds.Outcome.OTHER)
    record.commit()
    resumed = opened(tmp_path).record(SHOP)
    assert kinds.is_exhausted(resumed, kinds.kind_of("deep", HOME + "day/2027/12"))
    assert not kinds.is_exhausted(resumed, kinds.kind_of("deep", HOME + "shelf/2027/12"))


def test_another_machine_takes_the_outcome_over():
    record, item = opened().record(SHOP), Product(HOME, "Tray", Decimal("4.50"))
    problem = Problem(HOME + "p/1", Cause.HTTP_ERROR, Promise.CARD)
    record.add_item(StoredItem.of(item), is_in_feed=True)
    record.note(problem)
    record.commit()
    other = opened()
    other.record(SHOP).take_over(record.outcome())
    assert [(stored.item(), is_fed) for stored, is_fed in other.new_items()] == [(item, False)]
    assert [*other.record(SHOP).problems()] == [problem]


def test_a_newer_job_is_refused(tmp_path):
    Database(tmp_path).write(("PRAGMA user_version = 99", ()))
    with pytest.raises(AutoscrapeError, match="newer format"):
        opened(tmp_path)


def offer(path, name="Oak Tray", price="12.00", **codes):
    return Product(HOME + path, name, Decimal(price), **codes)


@pytest.mark.parametrize(
    ("other", "is_new"),
    [
        (offer("p/1?ref=grid", "Another name", "3"), False),
        (offer("x/9", sku="ot-12"), False),
        (offer("x/9", "Tray of oak", gtin="0036000291452"), False),
        (offer("x/9", price="14.00", gtin="00036000291452"), False),
        (offer("x/9", sku="OT-13"), True),
        (offer("x/9", "Pine Crate", "30.00", sku="OT-12", gtin="036000291452"), True),
    ],
)
def test_a_product_is_exported_once(other, is_new):
    record = opened().record(SHOP)
    assert once.is_first(record, once.Find.of(offer("p/1", sku="OT-12", gtin="036000291452")))
    assert once.is_first(record, once.Find.of(other)) == is_new


@pytest.mark.parametrize("shown", ["036000291452", "0036000291452", "00036000291452"])
def test_a_gtin_has_one_spelling(shown):
    (item,) = autoscrape.extract(product(f"<p>$5.00</p><p>EAN: {shown}</p>"), HOME, "product").items
    assert (item.gtin, once.Find.of(item).identifiers.gtin) == ("036000291452", "00036000291452")
