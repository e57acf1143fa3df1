"""A crawl with a history: known products first, unchanged pages for free, and what has gone."""

from __future__ import annotations

import hashlib
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape._analysis import Analysis, AnalysisRegistry
from autoscrape._scrapy_internals import as_json
from autoscrape.crawling.choosing.impostors import has_gone
from autoscrape.crawling.frontier import Frontier
from autoscrape.crawling.job import item_from
from autoscrape.crawling.plan import Plan
from autoscrape.crawling.routes import as_query
from autoscrape.crawling.summary import SiteSummary
from autoscrape.crawling.visit import Lead, Visit
from autoscrape.extraction.text.url_identity import host_of, url_identity
from autoscrape.extraction.text.url_meaning import without_referrals
from autoscrape.items import Product
from autoscrape.monitoring.history import now
from autoscrape.monitoring.recorder import Recorder

_VALIDATORS = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
_BATCH = 1000


def _page_key(url: str) -> str:
    return url_identity(without_referrals(as_query(url)))


class Revisits:
    def __init__(self, crawler: Crawler, plan: Plan, frontier: Frontier) -> None:
        self._plan, self._frontier, self._registry = plan, frontier, AnalysisRegistry.of(crawler)
        self.recorder = recorder = Recorder(crawler)
        # A job's later runs, and the workers that share a crawl, all continue one run.
        key = f"run in {recorder.history.path.name}"
        begun = "" if frontier.knows(key) else str(recorder.history.begin_run())
        recorder.run = int(frontier.first(key, begun))
        settings = crawler.settings
        paths = filter(None, map(settings.get, ("AUTOSCRAPE_MODEL", "AUTOSCRAPE_WORDS")))
        files = [hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in paths]
        registry = self._registry
        self._setup = [
            version("scrapy-autoscrape"),
            files,
            registry.wanted,
            registry.min_confidence,
        ]
        self._starts: dict[str, list[str]] = defaultdict(list)
        for start in plan.starts:
            self._starts[host_of(start.url)].append(url_identity(start.url))

    def _origin(self, site: str) -> str:
        strategy = self._plan.of(site).strategy
        return (
            strategy if strategy == "site" else f"{strategy} {_digest(sorted(self._starts[site]))}"
        )

    def leads(self, site: str) -> Iterator[Lead]:
        """A crawl of part of a site only checks, at its end, those that it did not meet."""
        strategy, last = self._plan.of(site).strategy, ""
        query = (
            "SELECT key, page_url FROM products WHERE site = ?1 AND key > ?2 AND variant IS NULL "
            f"AND NOT gone AND ?3 IN (origin, 'site') ORDER BY key LIMIT {_BATCH}"
        )
        while strategy not in ("urls", "watch"):
            rows = []
            with self.recorder.halting():
                rows = self.recorder.history.db.execute(
                    query, (site, last, self._origin(site))
                ).fetchall()
            if not rows:
                return
            for last, url in rows:
                visit = Visit(site, host_of(url), "start", "")
                if strategy == "site":
                    yield Lead(as_query(url), visit, "known", _page_key(url))
                else:
                    yield Lead(as_query(url), visit, "check", f"check {last}")

    def _stored(self, request: Request) -> Any:
        """Only where the page's links are not needed."""
        visit = Visit.of(request)
        plan = self._plan.of(visit.site)
        if visit.kind in ("known", "target") or plan.strategy in ("urls", "watch"):
            query = "SELECT * FROM pages WHERE key = ? AND fingerprint = ?"
            keys = _page_key(request.url), self._fingerprint(visit.site)
            with self.recorder.halting():
                return self.recorder.history.db.execute(query, keys).fetchone()
        return None

    def _fingerprint(self, site: str) -> str:
        return _digest([self._setup, self._plan.of(site).rules.written])

    def make_conditional(self, request: Request) -> None:
        stored = self._stored(request)
        for header, column in zip(_VALIDATORS, ("etag", "modified"), strict=True):
            request.headers.pop(header, None)  # those of the page that redirected here
            if stored and stored[column]:
                request.headers[header] = stored[column].encode("latin-1")
                request.meta["handle_httpstatus_list"] = [304]

    def unchanged(self, request: Request) -> list[Product]:
        """After a 304: the page's product, then its variants."""
        stored = self._stored(request)
        rows = json.loads(zlib.decompress(stored["items"])) if stored else []
        return [item_from(values | {"scraped_at": now()}) for values in rows]

    def remember(self, response: Response, analysis: Analysis, site: str) -> None:
        """A page's main product and variants. What a script loaded may change behind a 304."""
        drafts = [*analysis.result.drafts[:1], *analysis.variants]
        sent = [
            (response.headers.get(name) or b"").decode("latin-1") for name in _VALIDATORS.values()
        ]
        is_keepable = any(sent) and not analysis.is_rendered
        items = [
            draft.complete(self._registry.elected if is_keepable else ("currency",))
            for draft in drafts
        ]
        for variant in items[1:]:
            self.recorder.note(site, vars(variant))
        if is_keepable:
            packed = zlib.compress(as_json(list(map(vars, items))).encode())
            self.recorder.add(
                "pages", (_page_key(response.url), *sent, self._fingerprint(site), packed)
            )

    def note_fate(self, request: Request, analysis: Analysis) -> None:
        site, earlier = Visit.of(request).site, request.meta.get("redirect_urls", [])
        if has_gone(analysis, earlier):
            self.recorder.note_fate(site, earlier[0] if earlier else request.url)
        elif earlier:
            self.recorder.note_fate(site, earlier[0], request.url)

    def settle(self, summary: SiteSummary, reason: str) -> None:
        is_complete = summary.is_complete and reason == "finished" and summary.pages > 0
        is_listed = self._plan.of(summary.site).strategy in ("urls", "watch")
        is_complete |= is_listed and summary.is_complete and reason == "finished"
        counts = self.recorder.settle(summary.site, self._origin(summary.site), is_complete)
        for name, count in counts.items():
            self._frontier.count(summary.site, name, count - summary.counts[name])


class Conditional:
    """Downloader middleware: asks only for what has changed since it was stored."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Conditional:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        revisits = getattr(self._crawler.spider, "revisits", None)
        if revisits and Visit.is_of(request):
            revisits.make_conditional(request)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
