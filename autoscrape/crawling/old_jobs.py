"""Turning a job folder of format 1 into records, once.

That format kept everything under keys of text. A killed run may also have left a folder for each
of its workers, which is then newer than the whole for that worker's sites.
"""

from __future__ import annotations

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scrapy import Spider

from autoscrape.crawling.exporting import once
from autoscrape.crawling.problems import Promise
from autoscrape.crawling.records.database import FILE_NAME, Database
from autoscrape.crawling.records.items import Shape, StoredItem
from autoscrape.crawling.records.job import Job
from autoscrape.crawling.records.packing import pack
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.requests import request_for
from autoscrape.crawling.scheduling.failures import GUESSED_SCHEME
from autoscrape.crawling.visit import Kind, Place, Visit
from autoscrape.extraction.drafts import Item
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

_COUNTS = {"requested": "requested", "pages": "pages", "counted": "largest_count"}
_SHAPES: dict[object, Shape] = {True: "ours", "row": "row", False: "other"}


class Migration:
    def __init__(self, spider: Spider, job: Job, whole: Database) -> None:
        self._spider, self._job, self._whole = spider, job, whole
        self._records: dict[str, SiteRecord] = {}
        self._by_domain: dict[str | None, set[str]] = defaultdict(set)
        self._tickets: set[int] = set()  # These pages are still queued, or their items are in.

    def run(self) -> None:
        workers = [*filter(_is_usable, map(Database, _worker_folders(self._job.folder)))]
        parts = [*((db, "") for db in workers), (self._whole, "old_")]
        for db, prefix in parts:
            self._take_sites(db, prefix, superseded={*self._records})
        for db, prefix in reversed(parts):
            self._take_items(db, prefix)
            for key, owner in db.rows(f"SELECT key, owner FROM {prefix}seen"):
                self._take_key(key, owner)
        for record in self._records.values():
            record.commit()
        if not (workers or self._whole.value("SELECT 1 FROM old_queue")):
            self._job.note_end(is_finished=True, to_redo=[])
        for db in workers:
            db.close()

    def _record(self, site: str) -> SiteRecord:
        if site not in self._records:
            self._records[site] = self._job.record(Site(site))
            self._by_domain[Site(site).domain].add(site)
        return self._records[site]

    def _take_sites(self, db: Database, prefix: str, superseded: set[str]) -> None:
        for site, name, value in db.rows(f"SELECT site, name, value FROM {prefix}counts"):
            if site not in superseded and name in _COUNTS:
                setattr(self._record(site).state, _COUNTS[name], value)
        query = f"SELECT ticket, site, request FROM {prefix}queue ORDER BY ticket"
        for ticket, site, stored in db.rows(query):
            if site not in superseded:
                self._tickets.add(ticket)
                self._queue(*json.loads(stored))

    def _queue(self, url: str, priority: int, meta: dict[str, Any]) -> None:
        site, scope, kind, key, *rest = meta["autoscrape_visit"]
        kind = Kind.ODD if kind in ("variation", "suspect") else Kind(kind)
        visit = Visit(site, scope, kind, key.removeprefix("check "), *rest[:4])
        visit = visit._replace(place=Place.SITEMAP if kind == Kind.MAPPED else Place.MENU)
        request = request_for(self._spider, meta.get("redirect_urls", [url])[0], visit)
        request.meta[GUESSED_SCHEME] = meta.get("guessed_scheme", False)
        if referer := meta.get("autoscrape_referer"):
            request.headers["Referer"] = referer.encode("latin-1")
        promise = Promise.CARD if visit.kind == Kind.TARGET else None
        self._record(site).queue.push(request.url, promise, priority, pack(request, self._spider))
        self._by_domain[Site(scope).domain].add(site)

    def _take_items(self, db: Database, prefix: str) -> None:
        """The feed has the whole's items, but not yet the further ones of its workers."""
        taken = set()
        for ticket, stored in db.rows(f"SELECT ticket, item FROM {prefix}items ORDER BY rowid"):
            if ticket in self._tickets:
                continue
            site, values, *shape = json.loads(stored)
            kept = StoredItem(_SHAPES[shape[0]] if shape else "ours", json.dumps(values))
            record = self._record(site)
            record.add_item(kept, is_in_feed=db is self._whole)
            taken.add(ticket)
            if values.get("role") != "variant":
                record.state.found += 1
                if isinstance(item := kept.item(), Item):
                    once.is_first(record, once.Find.of(item))
        self._tickets |= taken

    def _take_key(self, key: str, owner: str) -> None:
        """What is not taken here is learned again, or comes from the items."""
        kind, _, rest = key.partition(" ")
        if kind == "job":
            self._job.set_note(rest, json.loads(owner) if rest == "starts" else owner)
        elif kind in ("card", "listing", "watched"):
            for record in self._records_of(PageKey(rest)):
                sets = {"card": record.carded, "listing": record.listings}
                sets.get(kind, record.watched).add(PageKey(rest))
        elif "/" in kind or "?" in kind:  # It begins with a host and not with a word.
            for record in self._records_of(PageKey(key)):
                record.pages[PageKey(key)] = PageKey(owner)

    def _records_of(self, page: PageKey) -> Iterator[SiteRecord]:
        """The old keys of pages name no site, so they go to each that may reach them."""
        host = Site.of(page.url)
        return map(self._record, [host] if host in self._records else self._by_domain[host.domain])


def remove_worker_folders(job_folder: Path | None) -> None:
    for folder in _worker_folders(job_folder):
        shutil.rmtree(folder)


def _worker_folders(job_folder: Path | None) -> list[Path]:
    files = job_folder.glob(f"share-[0-9]*/{FILE_NAME}") if job_folder else ()
    return sorted(file.parent for file in files)


def _is_usable(db: Database) -> bool:
    """The run may have been killed while it set the worker's folder up."""
    has_sites = db.value("SELECT 1 FROM sqlite_master WHERE name = 'sites'")
    return bool(has_sites and db.value("SELECT 1 FROM sites WHERE site = ''"))
