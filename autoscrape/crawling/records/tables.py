"""The mappings and sets of a site's record. They lie on disk, so memory stays flat."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

from autoscrape.crawling.records.database import Database, Statement
from autoscrape.plugin.internals import as_json
from autoscrape.urls.site import Site

Key = TypeVar("Key", bound=str)
Value = TypeVar("Value")


class Table(Generic[Key, Value]):
    """A change shows at once, and is stored with the record's next transaction."""

    def __init__(self, db: Database, site: Site, name: str, load: Callable[[Any], Value]) -> None:
        """`load` makes a value from its JSON form."""
        self._db, self._site, self.name, self._load = db, site, name, load
        self._changed: dict[Key, Value | None] = {}

    def schema(self) -> str:
        columns = "site TEXT, key TEXT, value TEXT, PRIMARY KEY (site, key)"
        return f"CREATE TABLE {self.name} ({columns}) WITHOUT ROWID"

    def get(self, key: Key) -> Value | None:
        if key in self._changed:
            return self._changed[key]
        query = f"SELECT value FROM {self.name} WHERE site = ? AND key = ?"
        stored = self._db.value(query, self._site, key)
        return None if stored is None else self._load(json.loads(stored))

    def __contains__(self, key: Any) -> bool:
        return self.get(key) is not None

    def __setitem__(self, key: Key, value: Value) -> None:
        self._changed[key] = value

    def __delitem__(self, key: Key) -> None:
        self._changed[key] = None

    def setdefault(self, key: Key, value: Value) -> Value:
        """Return the value that the key was first given."""
        if (first := self.get(key)) is not None:
            return first
        self[key] = value
        return value

    def stored(self) -> Iterator[tuple[Key, Value]]:
        query = f"SELECT key, value FROM {self.name} WHERE site = ?"
        for key, value in self._db.rows(query, self._site):
            yield key, self._load(json.loads(value))

    def take_changes(self) -> Iterator[Statement]:
        changed, self._changed = self._changed, {}
        for key, value in changed.items():
            if value is None:
                yield f"DELETE FROM {self.name} WHERE site = ? AND key = ?", (self._site, key)
            else:
                yield (
                    f"REPLACE INTO {self.name} VALUES (?, ?, ?)",
                    (self._site, key, as_json(value)),
                )


class KeySet(Table[Key, int]):
    def __init__(self, db: Database, site: Site, name: str) -> None:
        super().__init__(db, site, name, int)

    def add(self, key: Key) -> bool:
        """Return whether the key is new."""
        if key in self:
            return False
        self[key] = 1
        return True
