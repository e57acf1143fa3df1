"""What a crawl has queued, seen and counted: in SQLite for one process, in Redis for many."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

from autoscrape.errors import AutoscrapeError


class StoreError(AutoscrapeError):
    """The store has failed, and the crawl is halted."""


class Frontier(Protocol):
    def push(self, key: str | None, site: str, priority: int, request: str) -> bool:
        """Queue a request, unless its key has been seen."""

    def sites(self) -> list[str]:
        """The sites that may have requests waiting."""

    def take(self, site: str) -> tuple[int, str] | None:
        """The site's most urgent request, with its ticket. It stays stored until it is done.

        One of `LONE_PRIORITY` is withheld while any worker has another of the site's.
        """

    def release(self, ticket: int) -> None:
        """Put a taken request back."""

    def done(self, ticket: int) -> None: ...

    def leave(self, site: str, cause: str, entry: tuple[int, str] | None = None) -> None:
        """Keep one request, or all that wait, for a later run. Counts them as `left CAUSE`."""

    def waiting(self, site: str) -> int: ...

    def is_finished(self) -> bool: ...

    def knows(self, key: str) -> bool: ...

    def forget(self, key: str) -> None: ...

    def first(self, key: str, value: str) -> str:
        """The value that the key was first given."""

    def claim(self, key: str, owner: str) -> bool:
        """Whether the key is new, or this owner's from an attempt that was cut short."""
        return self.first(key, owner) == owner

    def count(self, site: str, name: str, amount: int = 1) -> int:
        """Add to a counter, and return it."""

    def counts(self, site: str) -> dict[str, int]: ...

    def keep(self, ticket: int, item: str) -> None: ...

    def kept(self) -> Iterator[str]:
        """The items of earlier runs' finished pages."""

    def close(self) -> None: ...
