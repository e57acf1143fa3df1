"""The spider for watch lists: exactly one row for each of the user's, with the user's columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape.catalogue.sightings import now
from autoscrape.crawling.base import GenericSpider
from autoscrape.crawling.inspection import Finding
from autoscrape.crawling.problems import Cause
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.strategies import WATCH
from autoscrape.crawling.visit import Visit
from autoscrape.extraction.text import urls
from autoscrape.items import Product, WatchRow, _with_fields
from autoscrape.plugin.analysis import Analysis
from autoscrape.tables.headings import CLASH_PREFIX, names_beside
from autoscrape.tables.shop_list import Entry
from autoscrape.urls.page_key import PageKey

_REFUSALS = (Cause.BLOCKED, Cause.DENIED, Cause.FORBIDDEN, Cause.ROBOTS, Cause.REDIRECTED)
_STATUSES: dict[Cause | None, str] = dict.fromkeys(_REFUSALS, "blocked")
_STATUSES[Cause.NOTICE] = "not_a_product"


class WatchSpider(GenericSpider):
    name = "products"
    strategies = (WATCH,)
    reads_shops = True

    def _assemble(self, crawler: Crawler) -> None:
        super()._assemble(crawler)
        self._blank = vars(_with_fields(Product, self._registry.taught_names)())
        self._entries: dict[PageKey, list[Entry]] = defaultdict(list)
        for entry in self.plan.entries:
            self._entries[PageKey.of(entry.start and entry.start.url)].append(entry)
        entries = self.plan.entries
        self._origins = [n for n in ("sheet", "column") if any(getattr(e, n) for e in entries)]
        origins = [CLASH_PREFIX + name for name in self._origins]
        ours = {*self._blank, *origins, "input_url", "status"}
        self._names = names_beside(dict.fromkeys(h for e in entries for h in e.cells), ours)
        own = ["input_url", *origins, *self._names.values(), "status"]
        columns = [*own, *(self._registry.wanted or self._blank)]
        crawler.settings.set("FEED_EXPORT_FIELDS", columns, "addon")

    async def parse_start(self, response: Response) -> Iterable[WatchRow | Request]:
        if not (answer := await self._read(response)):
            return ()
        crawl, visit, _, _, analysis = answer
        if self.unchanged and response.status == 304:
            products = self.unchanged.products_or_check(answer)
            if isinstance(products, Request):
                return [products]
        elif (finding := self._inspect(answer)) == Finding.UNDECIDED:
            return ()
        elif finding != Finding.SOUND or not analysis:
            status = "gone" if finding == Finding.GONE else "not_a_product"
            return self._answer(crawl, visit.key, status)
        else:
            products = self._products_on(analysis)
            if self.unchanged:
                self.unchanged.remember(answer)

        crawl.record.state.found += 1
        product = _selected(products, visit.key)
        status = "ok" if product.price else "no_price"
        has_moved = PageKey.of(response.url).address != visit.key.address
        return self._answer(crawl, visit.key, "moved" if has_moved else status, product)

    def _after_failure(
        self, crawl: SiteCrawl, request: Request, cause: Cause, is_gone: bool
    ) -> Iterator[WatchRow]:
        status = _STATUSES.get(cause, "unreachable")
        return self._answer(crawl, Visit.of(request).key, "gone" if is_gone else status)

    def last_items(self) -> Iterator[WatchRow]:
        """Yield the rows that got no answer. They are not stored, so a job tries again."""
        answered, causes = set[PageKey](), dict[PageKey, Cause]()
        for record in map(self.job.record, self.job.sites()):
            answered.update(key for key, _ in record.watched.stored())
            causes.update((PageKey.of(problem.url), problem.cause) for problem in record.problems())
        for key in self._entries:
            if key not in answered:
                yield from self._rows(key, _STATUSES.get(causes.get(key), "unreachable"))

    def _products_on(self, analysis: Analysis) -> list[Product]:
        """Return the main product, and then its variants."""
        drafts = [d for d in (*analysis.result.drafts[:1], *analysis.variants) if not d.card]
        items = (draft.complete(self._registry.elected) for draft in drafts)
        return [item for item in items if isinstance(item, Product)]

    def _answer(
        self, crawl: SiteCrawl, key: PageKey, status: str, product: Product | None = None
    ) -> Iterator[WatchRow]:
        crawl.record.watched.add(key)
        return self._rows(key, status, product, crawl.record.site)

    def _rows(
        self, key: PageKey, status: str, product: Product | None = None, site: str = ""
    ) -> Iterator[WatchRow]:
        found: dict[str, Any] = vars(product) if product else {"scraped_at": now()}
        for entry in self._entries.get(key, ()):
            cells = {name: entry.cells.get(heading, "") for heading, name in self._names.items()}
            cells = {CLASH_PREFIX + name: getattr(entry, name) for name in self._origins} | cells
            values = self._blank | found | {"site": str(site or entry.site) or None}
            yield WatchRow({"input_url": entry.text, **cells, "status": status, **values})


def _selected(products: list[Product], key: PageKey) -> Product:
    """Return the one variant that the URL selects, or else the main product."""
    asked = urls.query_of(key.url).items()
    chosen = [v for v in products[1:] if (own := urls.query_of(v.url).items()) and own <= asked]
    return chosen[0] if len(chosen) == 1 else products[0]
