"""Which address a product is exported under. It must open, and show that product."""

from __future__ import annotations

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http.request import NO_CALLBACK

from autoscrape.crawling.answer import Answer
from autoscrape.crawling.links import kinds, places
from autoscrape.crawling.network.site_requests import AS_GUEST
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.extraction.drafts import Draft
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.url_meaning import is_action
from autoscrape.extraction.text.url_parameters import without_tracking
from autoscrape.items import Product
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site


def address_of(record: SiteRecord, draft: Draft, key: PageKey) -> str:
    """Return a card's link, or a page's canonical URL if that is sound, or else the page's own."""
    url = draft.item.url or ""
    if not draft.card:
        stated = _stated(record, draft, key)
        if stated and record.opens.get(_form(stated)) is not False:
            return without_tracking(stated)
        url = draft.extractor.page.url or ""
    is_redirected = PageKey.of(url).address != key.address
    return without_tracking(url) if is_redirected else places.steady(without_tracking(url), key)


async def try_canonical(crawler: Crawler, answer: Answer, draft: Draft) -> None:
    """One request tells whether a site's canonical URLs of one form open."""
    record, rules = answer.crawl.record, answer.crawl.plan.rules
    url = _stated(record, draft, answer.visit.key)
    if not url or PageKey.of(url) == PageKey.of(answer.response.url) or _form(url) in record.opens:
        return
    if not (crawler.engine and rules.permits(url)) or is_action(url):
        return
    request = Request(url, NO_CALLBACK, meta={AS_GUEST: True, "allow_offsite": True})
    try:
        response = await crawler.engine.download_async(request)
    except IgnoreRequest:  # What robots may not ask for may still open.
        record.opens[_form(url)] = True
    except Exception:
        record.opens[_form(url)] = False
    else:
        record.opens[_form(url)] = response.status not in (400, 404, 410)


def _form(url: str) -> str:
    return f"{Site.of(url)} {kinds.shape_of(url)}"


def _stated(record: SiteRecord, draft: Draft, key: PageKey) -> str | None:
    """Sizes may share a canonical link. So that of a card's page must name this very product."""
    item, fetched = draft.item, draft.extractor.page.url
    if not item.url or item.url == fetched or (stated := PageKey.of(item.url)) in record.listings:
        return None
    card = record.cards.get(key)
    if not (card and isinstance(item, Product)) or stated in (key, PageKey.of(fetched)):
        return item.url
    if (other := record.cards.get(stated)) and (other.name, other.price) != (card.name, card.price):
        return None
    parts = places.parts_of(stated)
    is_spelt = squash(item.name or "") in squash(stated.address)
    is_named = is_spelt and stated.address != key.address and stated not in record.product_pages
    return item.url if is_named or not {*card.marks}.isdisjoint(parts) else None
