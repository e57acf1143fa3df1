"""Watch lists: exactly one row for each of the user's, with the user's own columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from autoscrape._analysis import Analysis, AnalysisRegistry
from autoscrape._nested import Row, as_nested
from autoscrape.crawling.choosing import impostors
from autoscrape.crawling.frontier import Frontier
from autoscrape.crawling.routes import as_query
from autoscrape.crawling.shop_list import Entry
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_identity import host_of, url_identity
from autoscrape.items import Product, _with_fields
from autoscrape.monitoring.history import now

_CLASH_PREFIX = "input_"
_REFUSALS = ("blocked", "denied", "forbidden", "robots", "redirected")


def status_after(cause: str) -> str:
    return "blocked" if cause in _REFUSALS else "unreachable"


class Watch:
    def __init__(
        self, entries: list[Entry], frontier: Frontier, registry: AnalysisRegistry
    ) -> None:
        self._frontier, self._wanted = frontier, registry.elected
        self._blank = vars(_with_fields(Product, registry.taught_names)())
        self._entries: dict[str, list[Entry]] = defaultdict(list)  # by their page
        for entry in entries:
            key = url_identity(as_query(entry.start.url)) if entry.start else ""
            self._entries[key].append(entry)
        ours = {*self._blank, "input_url", "status"}
        self._names: dict[str, str] = {}
        for heading in dict.fromkeys(heading for entry in entries for heading in entry.cells):
            name = heading
            while name.lower() in ours or name in self._names.values():
                name = _CLASH_PREFIX + name
            self._names[heading] = name
        self.columns = [
            "input_url",
            *self._names.values(),
            "status",
            *(registry.wanted or self._blank),
        ]

    def products_on(self, analysis: Analysis) -> list[Product]:
        """The main one, then its variants."""
        drafts = [d for d in (*analysis.result.drafts[:1], *analysis.variants) if not d.card]
        found = [item for d in drafts if isinstance(item := d.complete(self._wanted), Product)]
        return [] if found and impostors.offers_nothing(analysis, found[0]) else found

    def answered(self, key: str, url: str, products: list[Product]) -> Iterator[Row]:
        """`url` is where the request ended."""
        if not products:
            return self.rows(key, "not_a_product")
        asked = urls.query_of(f"//{key}").items()
        selecting = [
            v for v in products[1:] if (own := urls.query_of(v.url).items()) and own <= asked
        ]
        product = selecting[0] if len(selecting) == 1 else products[0]
        has_moved = url_identity(url).partition("?")[0] != key.partition("?")[0]
        return self.rows(
            key, "moved" if has_moved else "ok" if product.price else "no_price", product
        )

    def rows(self, key: str, status: str, product: Product | None = None) -> Iterator[Row]:
        self._frontier.claim(f"watched {key}", "")
        return self._rows(key, status, product)

    def _rows(self, key: str, status: str, product: Product | None) -> Iterator[Row]:
        for entry in self._entries[key]:
            site = host_of(entry.start.url) if entry.start else None
            found = (
                vars(replace(product, site=site))
                if product
                else {"site": site, "scraped_at": now()}
            )
            cells = {name: entry.cells.get(heading, "") for heading, name in self._names.items()}
            values = {name: as_nested(value) for name, value in (self._blank | found).items()}
            yield Row({"input_url": entry.text, **cells, "status": status, **values})

    def unanswered(self) -> Iterator[Row]:
        """Their pages stay pending in a job, so these rows are not kept."""
        for key, entries in self._entries.items():
            if not self._frontier.knows(f"watched {key}"):
                start = entries[0].start
                counts = self._frontier.counts(host_of(start.url)) if start else {}
                is_refused = any(counts.get(name) for name in ("left blocked", "redirected"))
                yield from self._rows(key, "blocked" if is_refused else "unreachable", None)
