"""What is still to be sent to an address, and what has been."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable

from autoscrape.catalogue.history import History


class Outbox:
    def __init__(self, history: History, address: str) -> None:
        """The address may hold a password, so only a salted and slow digest of it is stored."""
        salt = str(history.rows("SELECT min(started_at) FROM runs")[0][0]).encode()
        self._history = history
        self._address = hashlib.scrypt(
            address.encode(), salt=salt, n=2**14, r=8, p=1, dklen=12
        ).hex()

    def add(self, lines: Iterable[tuple[str, str]]) -> None:
        """Queue each line whose subject has never been queued."""
        with self._history.writing() as db:
            rows = ((self._address, subject, line) for subject, line in lines)
            db.executemany("INSERT OR IGNORE INTO alerts VALUES (?, ?, ?)", rows)

    def waiting(self) -> dict[str, str]:
        query = (
            "SELECT subject, line FROM alerts WHERE address = ? AND line NOT NULL ORDER BY rowid"
        )
        return dict(map(tuple, self._history.rows(query, self._address)))

    def note_sent(self, subjects: Iterable[str]) -> None:
        with self._history.writing() as db:
            rows = ((self._address, subject) for subject in subjects)
            db.executemany("UPDATE alerts SET line = NULL WHERE address = ? AND subject = ?", rows)
