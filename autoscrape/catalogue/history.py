"""The history file. Each write is one short transaction, so several crawls can share it."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from autoscrape.catalogue.sightings import now
from autoscrape.errors import AutoscrapeError
from autoscrape.urls.site import Site

FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"ASHi", "big")
_FORMAT_1 = ("runs", "site_runs", "products", "changes", "pages", "sightings", "fates")
_WAIT = 300  # A crawl waits so many seconds for another's transaction.
_TRIES_TO_SWITCH, _PAUSE = 100, 0.1


class HistoryError(AutoscrapeError):
    pass


class History:
    def __init__(self, path: str | os.PathLike[str], *, writes: bool, creates: bool = True) -> None:
        """A writer creates or migrates the file. A reader never changes it."""
        self.path = Path(path)
        if not ((writes and creates) or self.path.is_file()):
            raise HistoryError(f"there is no history {path}: crawl with --history first")
        with self.failures_named():
            self.db = _connect(self.path)
            self._check(may_be_blank=writes and creates)
            if writes:
                self._let_readers_pass()
            if self._pragma("user_version") < FORMAT_VERSION:
                if not writes:
                    self._use_a_copy()
                self._bring_up_to_date()

    def _check(self, may_be_blank: bool) -> None:
        query = "SELECT * FROM pragma_application_id, pragma_schema_version, pragma_user_version"
        application, schema, version = self.db.execute(query).fetchone()
        # SQLite takes a file of one byte for an empty database.
        is_blank = not (application or schema) and self.path.stat().st_size != 1
        if application != _APPLICATION_ID and not (is_blank and may_be_blank):
            raise HistoryError(f"{self.path} is not an autoscrape history, and was left untouched")
        if version > FORMAT_VERSION:
            raise HistoryError(f"the history {self.path} is of a newer format: upgrade autoscrape")

    def _pragma(self, name: str) -> Any:
        return self.db.execute(f"PRAGMA {name}").fetchone()[0]

    def _let_readers_pass(self) -> None:
        """With a write-ahead log no reader blocks a writer. Turning it on needs the file alone."""
        for _ in range(_TRIES_TO_SWITCH):
            try:
                with closing(sqlite3.connect(self.path, timeout=0)) as impatient:
                    impatient.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if "locked" not in str(error):
                    raise
                time.sleep(_PAUSE)
        raise HistoryError(f"{self.path} must be migrated once: close the program that has it open")

    def _use_a_copy(self) -> None:
        with closing(self.db) as original:
            self.db = _connect("")
            original.backup(self.db)

    def _bring_up_to_date(self) -> None:
        with self.writing() as db:
            version = self._pragma("user_version")  # Another crawl may have been quicker.
            if version == 1:
                for table in _FORMAT_1:
                    db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
            if version < FORMAT_VERSION:
                self._run_script("schema.sql")
            if version == 1:
                self._run_script("from_format_1.sql")
                for table in _FORMAT_1:
                    db.execute(f"DROP TABLE old_{table}")
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _run_script(self, name: str) -> None:
        """`executescript` would commit the open transaction."""
        for statement in files(__package__).joinpath(name).read_text().split(";"):
            self.db.execute(statement)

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

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self.failures_named():
            return self.db.execute(query, values).fetchall()

    def row(self, query: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self.rows(query, *values)), None)

    def begin_run(self, origins: Mapping[Site, str]) -> int:
        """The sites count as incomplete until the run has written them."""
        with self.writing() as db:
            run = db.execute("INSERT INTO runs (started_at) VALUES (?)", [now()]).lastrowid or 0
            pending = ((site, origin, run) for site, origin in origins.items())
            db.executemany("REPLACE INTO pending VALUES (?, ?, ?)", pending)
            return run

    def end_run(self, run: int, outcome: str) -> None:
        with self.writing() as db:
            db.execute(
                "UPDATE runs SET ended_at = ?, outcome = ? WHERE id = ?", (now(), outcome, run)
            )

    def close(self) -> None:
        self.db.close()


def _connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=_WAIT, isolation_level=None)
    db.row_factory = sqlite3.Row
    return db
