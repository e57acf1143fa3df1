"""A crawl's records, in the job folder or else in a temporary file."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from autoscrape.catalogue.period import NIGHT
from autoscrape.catalogue.sightings import now
from autoscrape.crawling.records import items, queue, record
from autoscrape.crawling.records.database import Database
from autoscrape.crawling.records.items import StoredItem
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.errors import AutoscrapeError
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

FORMAT_VERSION = 2
_FORMAT_1 = ("queue", "seen", "counts", "items")  # These were its tables.
_SCHEMA = (
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT)",
    *(*record.SCHEMA, *queue.SCHEMA, *items.SCHEMA),
)


class Job:
    def __init__(self, folder: Path | None) -> None:
        self.folder, self._db = folder, Database(folder)
        self._last_read = 0  # This is the row of the last item that `new_items` gave.

    def open(self, migrate: Callable[[Database], None] | None = None) -> None:
        """Make the file ready for a run. The workers of that run then only connect to it.

        `migrate` fills the records from the tables of format 1, which get the prefix `old_`.
        """
        db = self._db
        if (version := db.value("PRAGMA user_version")) > FORMAT_VERSION:
            raise AutoscrapeError(f"{db.place} is of a newer format: upgrade autoscrape")
        if db.value("PRAGMA quick_check") != "ok":
            raise AutoscrapeError(f"{db.place} is damaged: start again in a new one")
        with db.transaction():
            if version == 1:
                db.write(*((f"ALTER TABLE {name} RENAME TO old_{name}", ()) for name in _FORMAT_1))
            if version < FORMAT_VERSION:
                tables = (table.schema() for table in SiteRecord(db, Site(), None).tables())
                db.write(*((statement, ()) for statement in (*_SCHEMA, *tables)))
            if version == 1 and migrate:
                migrate(db)
                db.write(*((f"DROP TABLE old_{name}", ()) for name in _FORMAT_1))
            db.write((queue.REOPENING, ()), (f"PRAGMA user_version = {FORMAT_VERSION}", ()))

    def note_end(self, is_finished: bool, to_redo: list[Site]) -> None:
        """Call it when a run was not interrupted. A job that continues begins `to_redo` anew."""
        with self._db.transaction():
            self.set_note("first end", self.note("first end") or now())
            self.set_note("end", {"is_finished": is_finished, "to_redo": to_redo})

    def renew(self) -> None:
        """Forget what is too old to continue. An interrupted run has noted no end."""
        if not (end := self.note("end")):
            return
        age = datetime.now(timezone.utc) - datetime.fromisoformat(self.note("first end"))
        tables = ["sites", "queue", "items", *(t.name for t in self.record(Site()).tables())]
        if end["is_finished"] or age >= NIGHT:
            self._db.write(*((f"DELETE FROM {table}", ()) for table in (*tables, "notes")))
            return
        with self._db.transaction():
            for site in end["to_redo"]:
                self._db.write(*((f"DELETE FROM {t} WHERE site = ?", [site]) for t in tables))
            self.set_note("end", None)

    def check_purpose(self, purpose: str, starts: list[PageKey], sites: list[Site]) -> None:
        """A longer list continues a job. Anything else would mix two crawls in one feed."""
        place = self._db.place
        if (earlier := self.note("purpose") or purpose) != purpose:
            raise AutoscrapeError(f"{place} is for {earlier}: use a new folder")
        hosts = {site.host for site in self.sites()}
        missing = set(self.note("starts") or ()) - set(starts) or hosts - set(sites)
        if missing:
            raise AutoscrapeError(
                f"{place} is for another list, which held {min(missing).rstrip('?')}: "
                "use a new folder"
            )
        self.set_note("purpose", purpose)
        self.set_note("starts", starts)

    def note(self, name: str) -> Any:
        """Return a fact about the whole job, or None."""
        return json.loads(self._db.value("SELECT value FROM notes WHERE name = ?", name) or "null")

    def set_note(self, name: str, value: object) -> None:
        self._db.write(("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value))))

    def is_first_at(self, landing: PageKey, site: Site) -> bool:
        """Two listed sites may redirect to one start page. Tell whether this one came first."""
        with self._db.transaction():
            first = self.note(f"landing {landing}") or site
            self.set_note(f"landing {landing}", first)
        return bool(first == site)

    def sites(self) -> list[Site]:
        return [Site(site) for (site,) in self._db.rows("SELECT site FROM sites")]

    def stores(self, host: Site) -> list[Site]:
        query = "SELECT site FROM sites WHERE site > ? AND site < ? ORDER BY site"
        return [Site(site) for (site,) in self._db.rows(query, *host.range_of_stores)]

    def record(self, site: Site) -> SiteRecord:
        """Read the site's record as it was last committed."""
        state = self._db.value("SELECT state FROM sites WHERE site = ?", site)
        return SiteRecord(self._db, site, state)

    def total(self, count: str) -> int:
        """Add up one count of all the sites' states."""
        return int(self._db.value("SELECT total(json_extract(state, ?)) FROM sites", f"$.{count}"))

    def new_items(self) -> Iterator[tuple[StoredItem, bool]]:
        """Yield the items since the last call, each with whether an appended feed has it."""
        query = "SELECT rowid, shape, item, is_in_feed FROM items WHERE rowid > ? ORDER BY rowid"
        for row, shape, text, is_in_feed in self._db.rows(query, self._last_read):
            self._last_read = row
            yield StoredItem(shape, text), bool(is_in_feed)

    def note_items_in_feed(self) -> None:
        """Call it once the feeds have all that `new_items` gave."""
        update = "UPDATE items SET is_in_feed = 1 WHERE rowid <= ? AND NOT is_in_feed"
        self._db.write((update, (self._last_read,)))

    def close(self) -> None:
        self._db.close()
