"""A worker's share of a job: a job folder of its own, cut from the whole and later merged back."""

from __future__ import annotations

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from autoscrape.crawling.queueing.local_frontier import FILE_NAME, LocalFrontier

_PREFIX = "share-"
_TICKETS = 2**36  # for each share, so that tickets stay unique in the whole
_CUTTING = """
BEGIN;
INSERT INTO share.queue SELECT * FROM main.queue WHERE site IN (SELECT site FROM share.sites);
INSERT INTO share.counts SELECT * FROM main.counts WHERE site IN (SELECT site FROM share.sites);
INSERT INTO share.seen SELECT * FROM main.seen;
DELETE FROM share.sqlite_sequence;
INSERT INTO share.sqlite_sequence
    SELECT 'queue', coalesce(max(seq), 0) + {offset} FROM main.sqlite_sequence;
INSERT INTO share.sites VALUES ('');
COMMIT;
"""
# The passing row moves the whole's next ticket past the share's.
_MERGING = """
BEGIN;
DELETE FROM main.queue WHERE site IN (SELECT site FROM share.sites);
DELETE FROM main.counts WHERE site IN (SELECT site FROM share.sites);
INSERT INTO main.queue SELECT * FROM share.queue;
INSERT INTO main.counts SELECT * FROM share.counts;
INSERT OR IGNORE INTO main.seen SELECT * FROM share.seen;
INSERT INTO main.queue (ticket) SELECT seq + 1 FROM share.sqlite_sequence
    WHERE seq + 1 NOT IN (SELECT ticket FROM main.queue);
DELETE FROM main.queue WHERE site IS NULL;
COMMIT;
"""
# The items of finished pages that the whole does not hold yet.
_FINISHED = """
SELECT ticket, item FROM items WHERE rowid > ?
AND ticket NOT IN (SELECT ticket FROM queue) ORDER BY rowid"""
_SETTLED = """
SELECT coalesce(
    (SELECT min(rowid) - 1 FROM items i WHERE rowid > ?1
     AND EXISTS (SELECT 1 FROM queue q WHERE q.ticket = i.ticket)),
    (SELECT max(rowid) FROM items), ?1)"""


class Share:
    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, folder / FILE_NAME
        self._settled = 0  # all items up to this row have been handed on

    @classmethod
    def left_in(cls, job: Path) -> list[Share]:
        """Those of a run that was killed."""
        return [cls(folder) for folder in sorted(job.glob(_PREFIX + "*"))]

    @classmethod
    def cut(cls, job: Path, whole: LocalFrontier, number: int, sites: list[str]) -> Share:
        share = cls(job / f"{_PREFIX}{number}")
        LocalFrontier(str(share.folder), print).close()
        with closing(sqlite3.connect(share._file)) as db, db:
            db.execute("CREATE TABLE sites (site TEXT PRIMARY KEY)")
            db.executemany("INSERT INTO sites VALUES (?)", zip(sites, strict=False))
        whole.run_with(share._file, _CUTTING.format(offset=(number + 1) * _TICKETS))
        return share

    def is_usable(self) -> bool:
        """Not if the run was killed while cutting it."""
        if not self._file.is_file():
            return False
        with closing(sqlite3.connect(self._file)) as db:
            has_sites = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'sites'").fetchone()
            return bool(has_sites and db.execute("SELECT 1 FROM sites WHERE site = ''").fetchone())

    def new_items(self, whole: LocalFrontier) -> Iterator[tuple[int, str]]:
        with closing(sqlite3.connect(self._file)) as db:
            db.execute("BEGIN")  # one view for both questions
            handed_on: dict[int, bool] = {}
            for ticket, item in db.execute(_FINISHED, [self._settled]):
                if ticket not in handed_on:
                    handed_on[ticket] = whole.has_kept(ticket)
                if not handed_on[ticket]:
                    yield ticket, item
            self._settled = db.execute(_SETTLED, [self._settled]).fetchone()[0]

    def merge_into(self, whole: LocalFrontier) -> None:
        if self.is_usable():
            whole.run_with(self._file, _MERGING)
        shutil.rmtree(self.folder)
