"""The frontier in Redis. A request is leased, not popped, so a killed worker loses none."""

from __future__ import annotations

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.resources import files
from typing import Any

from redis import RedisError
from scrapy.settings import BaseSettings
from scrapy_redis.connection import get_redis_from_settings

from autoscrape.crawling.frontier import Frontier, StoreError
from autoscrape.crawling.visit import LONE_PRIORITY
from autoscrape.errors import AutoscrapeError

_KEPT_AFTER_FINISH = 600  # seconds; a worker that joins late must not start the crawl again
_SOCKET_TIMEOUT, _RETRY_PAUSE = 5, 0.25  # seconds
_BATCH = 500
_LOST = "autoscrape lost"


class SharedFrontier(Frontier):
    def __init__(
        self, settings: BaseSettings, crawl: str, worker: str, halt: Callable[[str], None]
    ) -> None:
        """`worker` names whose items are kept."""
        self._lease = settings.getint("AUTOSCRAPE_REDIS_LEASE", 30)
        self._max_outage = settings.getfloat("AUTOSCRAPE_REDIS_MAX_OUTAGE", 30)
        self._prefix, self._worker, self._halt = f"autoscrape:{{{crawl}}}:", worker, halt
        timeouts = dict.fromkeys(("socket_timeout", "socket_connect_timeout"), _SOCKET_TIMEOUT)
        own = settings.copy()
        own.frozen = False
        own.set("REDIS_PARAMS", timeouts | settings.getdict("REDIS_PARAMS"), "cmdline")
        try:
            self._redis = get_redis_from_settings(own)
            self._script = self._redis.register_script(
                files(__package__).joinpath("frontier.lua").read_text()
            )
            self._version: int = self._script([self._prefix], [0, "waiting", ""])[0]
        except (RedisError, ValueError, TypeError) as error:
            raise AutoscrapeError(f"cannot reach Redis or write to it: {error}") from error
        self._held: set[int] = set()
        self._closed = threading.Event()
        # In a thread, so that a busy event loop does not let leases lapse.
        threading.Thread(target=self._renew_leases, daemon=True).start()

    def _run(self, *arguments: str | int) -> Any:
        """It waits out a fault, and the crawl with it: no page may go on with half its state."""
        deadline = time.monotonic() + self._max_outage
        while not self._closed.is_set():
            try:
                self._version, *result = self._script([self._prefix], [self._version, *arguments])
            except RedisError as error:
                if _LOST in str(error):
                    self._give_up("Redis has lost this crawl's keys: start the crawl again")
                elif time.monotonic() > deadline:
                    self._give_up(f"Redis has failed for {self._max_outage:.0f} s: {error}")
                else:
                    time.sleep(_RETRY_PAUSE)
            else:
                return result[0] if result else None
        raise StoreError("Redis")

    def _give_up(self, cause: str) -> None:
        self._closed.set()
        self._halt(cause)

    def _renew_leases(self) -> None:
        while not self._closed.wait(self._lease / 4):
            with suppress(RedisError):
                self._script(
                    [self._prefix], [self._version, "renew", self._lease, *self._held.copy()]
                )

    def push(self, key: str | None, site: str, priority: int, request: str) -> bool:
        # The worker draws the ticket, so that a step repeated after a fault adds nothing.
        return bool(self._run("push", key or "", site, priority, request, secrets.randbits(62)))

    def sites(self) -> list[str]:
        return list(map(_text, self._run("sites")))

    def take(self, site: str) -> tuple[int, str] | None:
        if not (taken := self._run("take", site, self._lease, LONE_PRIORITY)):
            return None
        self._held.add(int(taken[0]))
        return int(taken[0]), _text(taken[1])

    def release(self, ticket: int) -> None:
        self._held.discard(ticket)
        self._run("release", ticket)

    def done(self, ticket: int) -> None:
        self._held.discard(ticket)
        self._run("done", ticket)

    def leave(self, site: str, cause: str, entry: tuple[int, str] | None = None) -> None:
        """A finished crawl expires, so what it leaves is only counted."""
        self.count(site, f"left {cause}", 1 if entry else self._run("drop", site))

    def waiting(self, site: str) -> int:
        return int(self._run("waiting", site))

    def is_finished(self) -> bool:
        return bool(self._run("is_finished"))

    def knows(self, key: str) -> bool:
        return bool(self._run("knows", key))

    def forget(self, key: str) -> None:
        self._run("forget", key)

    def first(self, key: str, value: str) -> str:
        return _text(self._run("first", key, value))

    def count(self, site: str, name: str, amount: int = 1) -> int:
        return int(self._run("count", site, name, amount))

    def counts(self, site: str) -> dict[str, int]:
        flat = self._run("counts", site)
        return dict(zip(map(_text, flat[::2]), map(int, flat[1::2]), strict=True))

    def keep(self, ticket: int, item: str) -> None:
        self._run("keep", self._worker, f"{ticket} {item}")

    def kept(self) -> Iterator[str]:
        start = 0
        while (items := self._run("kept", self._worker, start, start + _BATCH - 1)) is not None:
            yield from map(_text, items)
            start += _BATCH

    def close(self) -> None:
        is_finished = self.is_finished()
        self._closed.set()
        with suppress(RedisError):
            for key in self._redis.scan_iter(self._prefix + "*") if is_finished else ():
                if self._redis.ttl(key) < 0:
                    self._redis.expire(key, _KEPT_AFTER_FINISH)


def _text(value: bytes | str) -> str:
    return value if isinstance(value, str) else value.decode(errors="replace")
