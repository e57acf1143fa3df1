"""What a crawl has queued, seen and counted: in SQLite for one process, in Redis for many."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from autoscrape.errors import AutoscrapeError

FORMAT_VERSION = 1
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS queue (
    ticket INTEGER PRIMARY KEY AUTOINCREMENT,
    site TEXT, priority INTEGER, taken INTEGER, request TEXT);
CREATE INDEX IF NOT EXISTS next_up ON queue (site, taken, priority DESC, ticket);
CREATE TABLE IF NOT EXISTS seen (key TEXT PRIMARY KEY, owner TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS counts (site TEXT, name TEXT, value INTEGER, PRIMARY KEY (site, name));
CREATE TABLE IF NOT EXISTS items (ticket INTEGER, item TEXT);
"""


class Frontier(Protocol):
    def push(self, key: str | None, site: str, priority: int, request: str) -> bool:
        """Queue a request, unless its key has been seen."""

    def sites(self) -> list[str]:
        """The sites that may have requests waiting."""

    def take(self, site: str) -> tuple[int, str] | None:
        """The site's most urgent request, with its ticket. It stays stored until it is done."""

    def done(self, ticket: int) -> None: ...

    def is_finished(self) -> bool: ...

    def knows(self, key: str) -> bool: ...

    def claim(self, key: str, owner: str) -> bool:
        """Whether the key is new, or this owner's from an attempt that was cut short."""

    def count(self, site: str, name: str, amount: int = 1) -> int:
        """Add to a counter, and return it."""

    def counts(self, site: str) -> dict[str, int]: ...

    def close(self) -> None: ...


class LocalFrontier:
    """In the job folder, or else in a temporary file, so that memory stays flat."""

    def __init__(self, job_folder: str | None) -> None:
        path = Path(job_folder, "autoscrape.sqlite") if job_folder else ""
        try:
            if isinstance(path, Path):
                path.parent.mkdir(parents=True, exist_ok=True)
            self._db = db = sqlite3.connect(path)
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise AutoscrapeError(
                    f"the job folder {job_folder} is of a newer format: upgrade autoscrape"
                )
            db.executescript(f"{_SCHEMA} PRAGMA user_version = {FORMAT_VERSION};")
        except (OSError, sqlite3.Error) as error:
            raise AutoscrapeError(f"cannot use the job folder {job_folder}: {error}") from error
        # Pages that were in flight when the last run died are fetched again.
        db.execute("DELETE FROM items WHERE ticket IN (SELECT ticket FROM queue)")
        db.execute("UPDATE queue SET taken = 0 WHERE taken")
        self._sites = {site for (site,) in db.execute("SELECT DISTINCT site FROM queue")}

    def push(self, key: str | None, site: str, priority: int, request: str) -> bool:
        if key and not self._see(key, key):
            return False
        self._db.execute("INSERT INTO queue VALUES (NULL, ?, ?, 0, ?)", (site, priority, request))
        self._sites.add(site)
        return True

    def sites(self) -> list[str]:
        return list(self._sites)

    def take(self, site: str) -> tuple[int, str] | None:
        row: tuple[int, str] | None = self._db.execute(
            "SELECT ticket, request FROM queue WHERE site = ? AND taken = 0 "
            "ORDER BY priority DESC, ticket LIMIT 1",
            (site,),
        ).fetchone()
        if row:
            self._db.execute("UPDATE queue SET taken = 1 WHERE ticket = ?", row[:1])
        else:
            self._sites.discard(site)
        return row

    def done(self, ticket: int) -> None:
        self._db.execute("DELETE FROM queue WHERE ticket = ?", (ticket,))
        self._db.commit()

    def is_finished(self) -> bool:
        return not self._db.execute("SELECT 1 FROM queue LIMIT 1").fetchone()

    def knows(self, key: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM seen WHERE key = ?", (key,)).fetchone())

    def claim(self, key: str, owner: str) -> bool:
        owned = "SELECT 1 FROM seen WHERE key = ? AND owner = ?"
        return self._see(key, owner) or bool(self._db.execute(owned, (key, owner)).fetchone())

    def _see(self, key: str, owner: str) -> bool:
        """Note the key, and say whether it is new."""
        insertion = self._db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (key, owner))
        return bool(insertion.rowcount)

    def count(self, site: str, name: str, amount: int = 1) -> int:
        if amount:
            self._db.execute(
                "INSERT INTO counts VALUES (?1, ?2, ?3) "
                "ON CONFLICT (site, name) DO UPDATE SET value = value + ?3",
                (site, name, amount),
            )
        row = self._db.execute(
            "SELECT value FROM counts WHERE site = ? AND name = ?", (site, name)
        ).fetchone()
        return int(row[0]) if row else 0

    def counts(self, site: str) -> dict[str, int]:
        return dict(self._db.execute("SELECT name, value FROM counts WHERE site = ?", (site,)))

    def keep(self, ticket: int, item: str) -> None:
        self._db.execute("INSERT INTO items VALUES (?, ?)", (ticket, item))

    def kept(self) -> Iterator[str]:
        """The items that earlier runs of this job exported."""
        return (item for (item,) in self._db.execute("SELECT item FROM items ORDER BY rowid"))

    def close(self) -> None:
        self._db.commit()
        self._db.close()
