"""Where a crawl keeps its state, and what a later run takes over from an earlier one."""

from __future__ import annotations

import json
import logging
import socket
from collections.abc import Iterator
from dataclasses import fields
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from autoscrape._halt import halt
from autoscrape._nested import Row, as_nested
from autoscrape._scrapy_internals import as_json
from autoscrape.crawling.choosing import identities
from autoscrape.crawling.feeds import Feeds, lock
from autoscrape.crawling.frontier import Frontier
from autoscrape.crawling.plan import Plan
from autoscrape.crawling.queueing.local_frontier import LocalFrontier
from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.drafts import Item
from autoscrape.extraction.text.url_identity import url_identity
from autoscrape.items import Article, Product, _with_fields

logger = logging.getLogger("autoscrape")
IS_WORKER = "_AUTOSCRAPE_WORKER"  # a setting: this process crawls a share of the sites
_AMOUNTS = ("price", "regular_price", "unit_price")


class Job:
    def __init__(self, crawler: Crawler, spider: str, plan: Plan) -> None:
        self._crawler, self._plan, settings = crawler, plan, crawler.settings
        folder, feeds = settings.get("JOBDIR"), settings.getdict("FEEDS")
        self.frontier: Frontier
        self.folder: Path | None = None
        if settings.get("REDIS_URL"):
            from autoscrape.crawling.queueing.shared_frontier import SharedFrontier

            if folder:
                logger.warning("REDIS_URL is set, so Redis holds the state and JOBDIR is not used")
            worker = f"{socket.gethostname()} {sorted(str(Path(uri).resolve()) for uri in feeds)}"
            crawl = f"{spider}-{plan.digest}"
            self.frontier = SharedFrontier(settings, crawl, worker, partial(halt, crawler))
            self._keeps_items = any(feed.get("overwrite") for feed in feeds.values())
        else:
            self._lock = folder and lock(Path(folder), "the job folder")
            self.frontier = LocalFrontier(folder, partial(halt, crawler))
            self._keeps_items = bool(folder)
            self.folder = Path(folder) if folder else None
            if folder and not settings.getbool(IS_WORKER):
                self._check_plan(folder, spider)

    def _check_plan(self, folder: str, spider: str) -> None:
        """A longer list continues a job. Anything else would mix two crawls in one feed."""
        purpose = f"{spider} with strategy={self._plan.strategy}"
        if (earlier := self.frontier.first("job purpose", purpose)) != purpose:
            raise AutoscrapeError(f"the job folder {folder} is for {earlier}: use a new folder")
        starts = sorted(url_identity(start.url) for start in self._plan.starts)
        listed = json.loads(self.frontier.first("job starts", json.dumps(starts)))
        # A folder that holds no list shows its sites in its queue.
        if missing := [
            *set(listed) - set(starts),
            *set(self.frontier.sites()) - set(self._plan.sites),
        ]:
            raise AutoscrapeError(
                f"the job folder {folder} is for another list, which held "
                f"{min(missing).rstrip('?')}: use a new folder"
            )
        self.frontier.forget("job starts")
        self.frontier.first("job starts", json.dumps(starts))

    def keep(self, ticket: int, site: str, item: Any) -> None:
        if self._keeps_items:
            kind = "row" if isinstance(item, Row) else isinstance(item, Item)
            self.frontier.keep(ticket, as_json([site, ItemAdapter(item).asdict(), kind]))

    def resume(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Earlier runs' items, by site. They go back into the feeds that are written anew."""
        feeds, frontier, latest = self._crawler.get_extension(Feeds), self.frontier, ""
        for entry in map(json.loads, frontier.kept()):
            (site, values, *kind), item = entry, kept_item(entry)
            latest = max(latest, str(values.get("scraped_at") or ""))
            if feeds:
                feeds.rewrite(item)
            if not kind and isinstance(item, Item):  # its job noted it under other keys
                sighting = identities.Sighting(item, values.get("sku") or "")
                identities.claim(frontier, site, sighting, "an earlier run")
            yield site, values
        starts = (url_identity(start.url) for start in self._plan.starts)
        is_over = frontier.is_finished() and not self._crawler.settings.getbool(IS_WORKER)
        if is_over and all(map(frontier.knows, starts)):
            logger.warning(
                "This crawl has already finished, so nothing is fetched: the feed holds the "
                "old prices%s. For new ones use a new job folder (with Redis, wait 10 minutes)",
                f" of {latest[:10]}" if latest else "",
            )


def kept_item(entry: list[Any]) -> Any:
    _, values, *kind = entry
    if kind == ["row"]:
        amounts = {name: Decimal(values[name]) for name in _AMOUNTS if values.get(name)}
        return Row({name: as_nested(value) for name, value in values.items()} | amounts)
    return values if kind == [False] else item_from(values)


def item_from(values: dict[str, Any]) -> Any:
    base = Article if "headline" in values else Product
    added = tuple(name for name in values if name not in {f.name for f in fields(base)})
    try:
        decimals = {n: Decimal(values[n]) for n in _AMOUNTS if values.get(n) and n not in added}
        return _with_fields(base, added)(**values | decimals)
    except (TypeError, ArithmeticError):  # a user's pipeline had made something else of it
        return values
