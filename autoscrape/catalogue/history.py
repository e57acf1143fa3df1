"""The history file. Each write is one short transaction, so several crawls can share it."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from autoscrape.catalogue.sightings import now
from autoscrape.errors import AutoscrapeError
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"ASHi", "big")
_WAIT = 300  # seconds, for another crawl's transaction


class HistoryError(AutoscrapeError):
    pass


class History:
    def __init__(self, path: str | os.PathLike[str], *, creates: bool) -> None:
        self.path = Path(path)
        if not (creates or self.path.is_file()):
            raise HistoryError(f"there is no history {path}: crawl with --history first")
        with self.failures_named():
            self.db = sqlite3.connect(self.path, timeout=_WAIT, isolation_level=None)
            self.db.row_factory = sqlite3.Row
            # SQLite takes a file of one byte for an empty database.
            if creates and self._is_blank() and self.path.stat().st_size != 1:
                self._create()
            if self._pragma("application_id") != _APPLICATION_ID:
                raise HistoryError(f"{path} is not an autoscrape history, and was left untouched")
            if self._pragma("user_version") > FORMAT_VERSION:
                raise HistoryError(f"the history {path} is of a newer format: upgrade autoscrape")

    def _pragma(self, name: str) -> int:
        return int(self.db.execute(f"PRAGMA {name}").fetchone()[0])

    def _is_blank(self) -> bool:
        return not (self._pragma("schema_version") or self._pragma("application_id"))

    def _create(self) -> None:
        with self.writing() as db:
            if self._is_blank():  # another shard may have been quicker
                for statement in files(__package__).joinpath("schema.sql").read_text().split(";"):
                    db.execute(statement)
                db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def failures_named(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise HistoryError(f"cannot use the history {self.path}: {error}") from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self.failures_named():
            self.db.execute("BEGIN IMMEDIATE")
            with self.db:
                yield self.db

    def known_pages(self, site: Site, origin: str) -> list[tuple[PageKey, str]]:
        """Return the key and the page of each product that such a crawl should meet."""
        query = (
            "SELECT key, page_url FROM products WHERE site = ? AND variant IS NULL AND NOT gone "
            "AND ? IN (origin, 'site') ORDER BY key"
        )
        with self.failures_named():
            return [(PageKey(key), url) for key, url in self.db.execute(query, (site, origin))]

    def page(self, key: PageKey, fingerprint: str) -> Any:
        """Return what was stored of a page under the same settings, or None."""
        query = "SELECT * FROM pages WHERE key = ? AND fingerprint = ?"
        with self.failures_named():
            return self.db.execute(query, (key, fingerprint)).fetchone()

    def begin_run(self) -> int:
        with self.writing() as db:
            return db.execute("INSERT INTO runs (started_at) VALUES (?)", [now()]).lastrowid or 0

    def end_run(self, run: int, outcome: str) -> None:
        with self.writing() as db:
            db.execute(
                "UPDATE runs SET ended_at = ?, outcome = ? WHERE id = ?", (now(), outcome, run)
            )
