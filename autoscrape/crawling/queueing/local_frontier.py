"""The frontier in SQLite: in the job folder, or else in a temporary file, so memory stays flat."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from autoscrape.crawling.frontier import Frontier, StoreError
from autoscrape.crawling.visit import LONE_PRIORITY
from autoscrape.errors import AutoscrapeError

FORMAT_VERSION = 1
FILE_NAME = "autoscrape.sqlite"
_WAITING, _TAKEN, _LEFT = 0, 1, 2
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
CREATE INDEX IF NOT EXISTS items_by_ticket ON items (ticket);
"""
# Pages that were in flight when the last run died are fetched again, and so are those it left.
_REOPENING = f"""
BEGIN;
DELETE FROM items WHERE ticket IN (SELECT ticket FROM queue);
DELETE FROM counts WHERE name LIKE 'left %'
    OR name IN ('blocked', 'unreachable', 'server_error', 'robots_unreadable');
UPDATE queue SET taken = {_WAITING} WHERE taken;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class LocalFrontier(Frontier):
    def __init__(self, job_folder: str | None, halt: Callable[[str], None]) -> None:
        self._place = f"the job folder {job_folder}" if job_folder else "the temporary folder"
        self._halt, self._has_failed = halt, False
        path = Path(job_folder, FILE_NAME) if job_folder else ""
        try:
            if isinstance(path, Path):
                path.parent.mkdir(parents=True, exist_ok=True)
            self._db = db = sqlite3.connect(path)
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise AutoscrapeError(f"{self._place} is of a newer format: upgrade autoscrape")
            if db.execute("PRAGMA quick_check").fetchone()[0] != "ok":
                raise AutoscrapeError(f"{self._place} is damaged: start again in a new one")
            db.executescript(_SCHEMA + _REOPENING)
        except (OSError, sqlite3.Error) as error:
            raise AutoscrapeError(f"cannot use {self._place}: {error}") from error
        self._sites = dict.fromkeys(
            site for (site,) in self._run("SELECT DISTINCT site FROM queue")
        )

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        """After one failure nothing more is written, so the last commit stands as it was."""
        if self._has_failed:
            raise StoreError(self._place)
        try:
            return self._db.execute(statement, values)
        except sqlite3.Error as error:
            self._has_failed = True
            self._halt(f"cannot keep the crawl's state in {self._place}: {error}")
            raise StoreError(self._place) from error

    def _value(self, statement: str, *values: object) -> Any:
        row = self._run(statement, *values).fetchone()
        return row[0] if row else None

    def commit(self) -> None:
        if self._db.in_transaction:
            self._run("COMMIT")

    def push(self, key: str | None, site: str, priority: int, request: str) -> bool:
        if key and not self._run("INSERT OR IGNORE INTO seen VALUES (?1, ?1)", key).rowcount:
            return False
        self._run("INSERT INTO queue VALUES (NULL, ?, ?, ?, ?)", site, priority, _WAITING, request)
        self._sites[site] = None
        return True

    def sites(self) -> list[str]:
        return list(self._sites)

    def take(self, site: str) -> tuple[int, str] | None:
        query = (
            "SELECT ticket, priority, request FROM queue WHERE site = ? AND taken = ? "
            "ORDER BY priority DESC, ticket LIMIT 1"
        )
        if not (row := self._run(query, site, _WAITING).fetchone()):
            self._sites.pop(site, None)
            return None
        ticket, priority, request = row
        if priority == LONE_PRIORITY and self._value(query, site, _TAKEN):
            return None
        self._run("UPDATE queue SET taken = ? WHERE ticket = ?", _TAKEN, ticket)
        return ticket, request

    def release(self, ticket: int) -> None:
        self._run("UPDATE queue SET taken = ? WHERE ticket = ?", _WAITING, ticket)

    def done(self, ticket: int) -> None:
        self._run("DELETE FROM queue WHERE ticket = ?", ticket)
        self.commit()

    def leave(self, site: str, cause: str, entry: tuple[int, str] | None = None) -> None:
        if entry:
            insertion = "INSERT INTO queue VALUES (NULL, ?, ?, ?, ?)"
            left = self._run(insertion, site, entry[0], _LEFT, entry[1])
        else:
            update = "UPDATE queue SET taken = ? WHERE site = ? AND taken = ?"
            left = self._run(update, _LEFT, site, _WAITING)
        self.count(site, f"left {cause}", left.rowcount)

    def waiting(self, site: str) -> int:
        query = "SELECT count(*) FROM queue WHERE site = ? AND taken < ?"
        return int(self._value(query, site, _LEFT))

    def is_finished(self) -> bool:
        return not self._value("SELECT 1 FROM queue WHERE taken < ? LIMIT 1", _LEFT)

    def knows(self, key: str) -> bool:
        return bool(self._value("SELECT 1 FROM seen WHERE key = ?", key))

    def forget(self, key: str) -> None:
        self._run("DELETE FROM seen WHERE key = ?", key)

    def first(self, key: str, value: str) -> str:
        if self._run("INSERT OR IGNORE INTO seen VALUES (?, ?)", key, value).rowcount:
            return value
        return str(self._value("SELECT owner FROM seen WHERE key = ?", key))

    def count(self, site: str, name: str, amount: int = 1) -> int:
        if amount:
            self._run(
                "INSERT INTO counts VALUES (?1, ?2, ?3) "
                "ON CONFLICT (site, name) DO UPDATE SET value = value + ?3",
                site,
                name,
                amount,
            )
        return int(
            self._value("SELECT value FROM counts WHERE site = ? AND name = ?", site, name) or 0
        )

    def counts(self, site: str) -> dict[str, int]:
        return dict(self._run("SELECT name, value FROM counts WHERE site = ?", site))

    def keep(self, ticket: int, item: str) -> None:
        self._run("INSERT INTO items VALUES (?, ?)", ticket, item)

    def kept(self) -> Iterator[str]:
        return (item for (item,) in self._run("SELECT item FROM items ORDER BY rowid"))

    def has_kept(self, ticket: int) -> bool:
        return bool(self._value("SELECT 1 FROM items WHERE ticket = ?", ticket))

    def reopen(self) -> None:
        self._db.executescript(_REOPENING)

    def run_with(self, share: Path, script: str) -> None:
        """With another job's file attached as `share`."""
        self.commit()
        self._run("ATTACH ? AS share", str(share))
        self._db.executescript(script)
        self._run("DETACH share")

    def close(self) -> None:
        self.commit()
        self._db.close()
