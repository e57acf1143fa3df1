"""Batches that Dramatiq hands out to several machines, which swap their records through Redis.

A message holds only a batch's number. No actor is looked up, so nothing in Redis names code.
"""

from __future__ import annotations

import json
import logging
import math
import socket
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import dramatiq
import redis
from dramatiq.brokers.redis import MAINTENANCE_SCALE, RedisBroker
from scrapy.settings import BaseSettings

from autoscrape.crawling.records.job import Job
from autoscrape.crawling.workers.batches import Batch, Batches
from autoscrape.errors import AutoscrapeError
from autoscrape.urls.site import Site

logger = logging.getLogger("autoscrape")

_QUEUE = "batches"
_KEPT_FINISHED, _KEPT_INTERRUPTED = 600, 12 * 3600  # All times are in seconds.
_TIMEOUT = 10
_OUTAGES = (redis.RedisError, dramatiq.BrokerConnectionError)
_DAMAGE = (zlib.error, ValueError, TypeError, LookupError, dramatiq.DecodeError)


class SharedBatches(Batches):
    def __init__(self, batches: list[Batch], job: Job, name: str, settings: BaseSettings) -> None:
        """Machines that give the same `name` share one crawl."""
        super().__init__(batches)
        self._batches, self._job, self._name = batches, job, f"autoscrape:{name}"
        self._lease = settings.getfloat("AUTOSCRAPE_REDIS_LEASE", 30)
        self._max_outage = settings.getfloat("AUTOSCRAPE_REDIS_MAX_OUTAGE", 30)
        feeds = sorted(str(Path(uri).resolve()) for uri in settings.getdict("FEEDS"))
        self._has_all = f"read by {uuid4() if not feeds else zlib.crc32(repr(feeds).encode())}"
        self._has_all += f" on {socket.gethostname()}"
        self._messages: dict[Batch, Any] = {}  # This machine is working on these.
        self._unpublished: list[Batch] = []
        self._last_contact = self._last_work = time.monotonic()
        options = {"socket_timeout": _TIMEOUT, "socket_connect_timeout": _TIMEOUT}
        try:
            self._redis: Any = redis.from_url(
                settings["REDIS_URL"], **options | settings.getdict("REDIS_PARAMS")
            )
            with self._redis.lock(f"{self._name}:joining", _TIMEOUT, blocking_timeout=3 * _TIMEOUT):
                self._join()
        except (*_OUTAGES, ValueError) as error:
            raise AutoscrapeError(f"cannot reach Redis: {error}") from error
        self._consumer = self._broker.consume(_QUEUE, prefetch=1, timeout=1)
        self._is_closed = threading.Event()
        threading.Thread(target=self._beat, daemon=True).start()

    def _join(self) -> None:
        """Join the current crawl, or begin one if there is none or this machine has had it all."""
        current = self._redis.get(self._name)
        self._use(current.decode() if current else "")
        if self._redis.exists(self._records) and not self._redis.hexists(
            self._records, self._has_all
        ):
            return
        self._expire(f"{self._name}:*:*")
        self._use(crawl := uuid4().hex)
        self._redis.hset(self._records, "begun", 1)
        for number in range(len(self._batches)):
            self._broker.enqueue(dramatiq.Message(_QUEUE, "batch", (number,), {}, {}))
        self._redis.set(self._name, crawl, ex=_KEPT_INTERRUPTED)

    def _use(self, crawl: str) -> None:
        self._crawl, self._prefix = crawl, f"{self._name}:{crawl}"
        self._records, self._working = f"{self._prefix}:records", f"{self._prefix}:working"
        self._broker = RedisBroker(  # type: ignore[no-untyped-call]
            client=self._redis,
            namespace=self._prefix,
            middleware=[],
            heartbeat_timeout=int(1000 * self._lease),
            maintenance_chance=MAINTENANCE_SCALE,
        )

    def _beat(self) -> None:
        """Any command renews this machine's lease, and gives a dead machine's batches out again."""
        while not self._is_closed.wait(self._lease / 5):
            with suppress(*_OUTAGES):
                self._broker.do_qsize(_QUEUE)
                if self._messages:
                    self._redis.set(self._working, 1, px=int(1000 * self._lease))
                    self._redis.expire(self._name, _KEPT_INTERRUPTED)

    def take(self) -> Batch | None:
        with self._contact():
            # A consumer takes no more than its prefetch, which must not hold batches back.
            self._consumer = self._broker.consume(_QUEUE, prefetch=1, timeout=1)
            if message := next(self._consumer):
                batch = self._batches[int(message.args[0])]
                is_needed = batch in self.unfinished and not self._is_published(batch)
                if batch in self._messages:  # This machine was taken for dead.
                    self._messages[batch] = message
                elif is_needed:
                    self._messages[batch] = message
                    return batch
                else:
                    self._consumer.ack(message)
        return None

    def finish(self, batch: Batch) -> None:
        self._unpublished.append(batch)

    def rounds(self) -> int:
        waiting: int = 0
        with self._contact():
            waiting = int(self._redis.llen(f"{self._prefix}:{_QUEUE}"))
        return 1 + math.ceil(waiting / max(len(self.unfinished) - waiting, 1))

    def tend(self) -> None:
        with self._contact():
            published = {field.decode() for field in self._redis.hkeys(self._records)}
            if self._messages or self._redis.exists(self._working):
                self._last_work = time.monotonic()
            is_stalled = time.monotonic() - self._last_work > 3 * self._lease
            if "begun" not in published or is_stalled:
                self._redis.delete(self._records)
                raise AutoscrapeError("Redis has lost part of the crawl: run it again")
            while self._unpublished:
                self._publish(self._unpublished[0])
                self.unfinished.discard(self._unpublished.pop(0))
            for batch in self.unfinished - self._messages.keys():
                if published.issuperset(map(_field, batch)):
                    self._fetch(batch)
            self._last_contact = time.monotonic()

    def _is_published(self, batch: Batch) -> bool:
        return bool(self._redis.hexists(self._records, _field(batch[0])))

    def _publish(self, batch: Batch) -> None:
        packed = {}
        for host in batch:
            sites = host, *self._job.stores(host)
            outcomes = {site: self._job.record(site).outcome() for site in sites}
            packed[_field(host)] = zlib.compress(json.dumps(outcomes).encode())
        self._redis.hset(self._records, mapping=packed)
        self._consumer.ack(self._messages[batch])
        del self._messages[batch]

    def _fetch(self, batch: Batch) -> None:
        packed = self._redis.hmget(self._records, [*map(_field, batch)])
        for outcomes in packed:
            for site, outcome in json.loads(zlib.decompress(outcomes)).items():
                self._job.record(Site(site)).take_over(outcome)
        self.unfinished.remove(batch)
        self._last_work = time.monotonic()

    def close(self) -> None:
        self._is_closed.set()
        with suppress(*_OUTAGES):
            self._consumer.requeue(self._messages.values())
            if not self.unfinished:
                self._redis.hset(self._records, self._has_all, 1)
                self._expire(f"{self._prefix}:*")

    def _expire(self, pattern: str) -> None:
        """A machine that is slower or starts later can still read the records for a while."""
        for key in self._redis.scan_iter(pattern, 1000):
            self._redis.expire(key, _KEPT_FINISHED)

    @contextmanager
    def _contact(self) -> Iterator[None]:
        """The workers go on through a short outage, and what they finish is published later."""
        try:
            yield
        except _OUTAGES as error:
            self._last_work = time.monotonic()
            if time.monotonic() - self._last_contact > self._max_outage:
                raise AutoscrapeError(f"Redis has failed: {error}") from error
        except _DAMAGE as error:
            raise AutoscrapeError(f"Redis holds damaged data: {error!r:.100}") from error


def _field(site: str) -> str:
    return f"site {site}"
