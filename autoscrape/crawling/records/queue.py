"""A site's requests. Each stays stored until its page has been read, so a kill loses none."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from typing import NamedTuple

from autoscrape.crawling.problems import Cause, Problem, Promise
from autoscrape.crawling.records.database import Database, Statement
from autoscrape.crawling.records.packing import Packed, Withheld
from autoscrape.urls.site import Site

SCHEMA = (
    """CREATE TABLE queue (
        ticket INTEGER PRIMARY KEY AUTOINCREMENT, site TEXT, url TEXT, promise TEXT,
        priority INTEGER, request TEXT, handle TEXT,
        failures INTEGER DEFAULT 0, not_before REAL DEFAULT 0, left_for TEXT)""",
    "CREATE INDEX queue_by_urgency ON queue (site, left_for, priority DESC, ticket)",
)
REOPENING = "UPDATE queue SET left_for = NULL, failures = 0 WHERE left_for IS NOT NULL"
_WAITING = """
SELECT ticket, url, priority, failures, not_before, handle, request FROM queue
WHERE site = ? AND left_for IS NULL ORDER BY priority DESC, ticket LIMIT ?"""


class Entry(NamedTuple):
    ticket: int
    url: str
    priority: int
    failures: int
    not_before: float  # This time is on the wall clock.
    handle: str | None  # It finds what was withheld from the stored request.
    packed: Packed


class Queue:
    """A pushed request can be taken once the record's transaction has stored it."""

    def __init__(self, db: Database, site: Site) -> None:
        self._db, self._site = db, site
        self._changes: list[Statement] = []
        self._withheld: dict[str | None, Withheld] = {}
        self._taken: set[int] = set()
        self._closed: set[int] = set()

    def push(self, url: str, promise: Promise | None, priority: int, packed: Packed) -> None:
        handle = None
        if packed.withheld:
            handle = secrets.token_hex(8)
            self._withheld[handle] = packed.withheld
        self._change(
            "INSERT INTO queue (site, url, promise, priority, request, handle) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            *(self._site, url, promise and promise.value, priority, packed.text, handle),
        )

    def take(self) -> Entry | None:
        """Return the most urgent request. It must then be put back, removed, postponed or left."""
        rows = [*self._db.rows(_WAITING, self._site, len(self._taken) + 1)]
        for ticket, *columns, handle, text in rows:
            if ticket not in self._taken:
                self._taken.add(ticket)
                return Entry._make(
                    [ticket, *columns, handle, Packed(text, self._withheld.get(handle))]
                )
        return None

    def put_back(self, entry: Entry) -> None:
        self._taken.remove(entry.ticket)

    def remove(self, entry: Entry) -> None:
        self._withheld.pop(entry.handle, None)
        self._close(entry, "DELETE FROM queue")

    def postpone(self, entry: Entry, priority: int, not_before: float) -> None:
        update = "UPDATE queue SET priority = ?, not_before = ?, failures = failures + 1"
        self._close(entry, update, priority, not_before)

    def leave(self, entry: Entry, cause: Cause, priority: int) -> None:
        """Keep the request for the job's next run."""
        self._close(entry, "UPDATE queue SET left_for = ?, priority = ?", cause.value, priority)

    def leave_all(self, cause: Cause) -> None:
        update = "UPDATE queue SET left_for = ? WHERE site = ? AND left_for IS NULL"
        self._change(update, cause.value, self._site)

    def unfetched(self) -> Iterator[Problem]:
        query = (
            "SELECT url, left_for, promise, min(ticket) AS first FROM queue WHERE site = ? "
            "GROUP BY url ORDER BY first"
        )
        for url, cause, promise, _ in self._db.rows(query, self._site):
            yield Problem(url, Cause(cause or Cause.INTERRUPTED), promise and Promise(promise))

    def take_changes(self) -> list[Statement]:
        self._taken -= self._closed
        changes, self._changes, self._closed = self._changes, [], set()
        return changes

    def _close(self, entry: Entry, statement: str, *values: object) -> None:
        self._closed.add(entry.ticket)
        self._change(f"{statement} WHERE ticket = ?", *values, entry.ticket)

    def _change(self, statement: str, *values: object) -> None:
        self._changes.append((statement, values))
