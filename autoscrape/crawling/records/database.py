"""The job's SQLite file, which all workers of a machine share."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from autoscrape.errors import AutoscrapeError

FILE_NAME = "autoscrape.sqlite"
_WAIT = 300  # A worker waits so many seconds for another's transaction.

Statement = tuple[str, Sequence[object]]


class Database:
    def __init__(self, folder: Path | None) -> None:
        """Without a folder, the file is a temporary one that only this process sees."""
        self.place = f"the job folder {folder}" if folder else "the temporary folder"
        with self._failures_named():
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
            path = folder / FILE_NAME if folder else ""
            self._db = sqlite3.connect(path, timeout=_WAIT, isolation_level=None)
            self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")

    def rows(self, query: str, *values: object) -> Iterator[Any]:
        with self._failures_named():
            yield from self._db.execute(query, values)

    def value(self, query: str, *values: object) -> Any:
        """Return the first column of the first row, or None."""
        with self._failures_named():
            row = self._db.execute(query, values).fetchone()
        return row[0] if row else None

    def write(self, *statements: Statement) -> None:
        """Run the statements in one transaction, or as part of the one that is open."""
        with self.transaction():
            for statement in statements:
                self._db.execute(*statement)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._db.in_transaction:
            yield
            return
        with self._failures_named():
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _failures_named(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            message = f"cannot keep the crawl's state in {self.place}: {error}"
            raise AutoscrapeError(message) from error
