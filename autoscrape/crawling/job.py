"""Where a crawl keeps its state, and what a later run takes over from an earlier one."""

from __future__ import annotations

import json
import logging
import socket
from contextlib import suppress
from dataclasses import fields
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape._scrapy_internals import as_json
from autoscrape.crawling.choosing import identities
from autoscrape.crawling.feeds import Feeds, lock
from autoscrape.crawling.halt import halt
from autoscrape.crawling.plan import Plan
from autoscrape.crawling.queueing.frontier import Frontier, StoreError
from autoscrape.crawling.queueing.local_frontier import LocalFrontier
from autoscrape.crawling.summary import SiteTally
from autoscrape.crawling.visit import TICKET, Visit
from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.drafts import Item
from autoscrape.extraction.text.url_identity import url_identity
from autoscrape.items import Article, Product, _with_fields

logger = logging.getLogger("autoscrape")


class Job:
    def __init__(self, crawler: Crawler, spider: str, plan: Plan) -> None:
        self._crawler, self._plan, settings = crawler, plan, crawler.settings
        folder, feeds = settings.get("JOBDIR"), settings.getdict("FEEDS")
        self.frontier: Frontier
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
            if folder:
                self._check_plan(folder, spider)
        if self._keeps_items:
            crawler.signals.connect(self._keep, signals.item_scraped)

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

    def _keep(self, item: Any, response: Response | None) -> None:
        if response is not None:
            visit = Visit.of(response.request)
            entry = [visit.site, ItemAdapter(item).asdict(), isinstance(item, Item)]
            with suppress(StoreError):
                self.frontier.keep(response.meta[TICKET], as_json(entry))

    def resume(self, tally: SiteTally) -> None:
        """Earlier runs' items go back into the feeds that are written anew."""
        feeds, frontier, latest = self._crawler.get_extension(Feeds), self.frontier, ""
        with suppress(StoreError):
            for site, values, *is_ours in map(json.loads, frontier.kept()):
                item = _item_from(values) if is_ours != [False] else values
                latest = max(latest, str(values.get("scraped_at") or ""))
                tally.sample(site, values)
                if feeds:
                    feeds.rewrite(item)
                if not is_ours:  # its job noted it under other keys
                    sighting = identities.Sighting(item, values.get("sku") or "")
                    identities.claim(frontier, site, sighting, "an earlier run")
            starts = (url_identity(start.url) for start in self._plan.starts)
            if frontier.is_finished() and all(map(frontier.knows, starts)):
                logger.warning(
                    "This crawl has already finished, so nothing is fetched: the feed holds the "
                    "old prices%s. For new ones use a new job folder (with Redis, wait 10 minutes)",
                    f" of {latest[:10]}" if latest else "",
                )


def _item_from(values: dict[str, Any]) -> Any:
    base = Article if "headline" in values else Product
    added = tuple(name for name in values if name not in {f.name for f in fields(base)})
    amounts = ("price", "regular_price", "unit_price")
    try:
        decimals = {n: Decimal(values[n]) for n in amounts if values.get(n) and n not in added}
        return _with_fields(base, added)(**values | decimals)
    except (TypeError, ArithmeticError):  # a user's pipeline had made something else of it
        return values
