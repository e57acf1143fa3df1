"""The frontier in Redis. A request is leased, not popped, so a killed worker loses none."""

from __future__ import annotations

import threading
from contextlib import suppress
from typing import Any

from redis import RedisError
from scrapy.settings import BaseSettings
from scrapy_redis.connection import get_redis_from_settings

from autoscrape.errors import AutoscrapeError

_KEPT_AFTER_FINISH = 600  # seconds; a worker that joins late must not start the crawl again
_KEYS = ("seen", "requests", "homes", "scores", "tickets", "sites", "leases", "counts")
# Each script is one atomic step. Leases follow the server's clock, since workers' may differ.
_PRELUDE = """
local seen, requests, homes, scores, tickets, sites, leases, counts = unpack(KEYS)
local now = tonumber(redis.call('TIME')[1])
local function enqueue(ticket)
    local site = redis.call('HGET', homes, ticket)
    redis.call('ZADD', sites .. ':' .. site, redis.call('HGET', scores, ticket), ticket)
    redis.call('SADD', sites, site)
end
"""
_SCRIPTS = {
    "push": """
        local key, site, priority, request = unpack(ARGV)
        if key ~= '' and redis.call('HSETNX', seen, key, key) == 0 then return 0 end
        local ticket = redis.call('INCR', tickets)
        redis.call('HSET', requests, ticket, request)
        redis.call('HSET', homes, ticket, site)
        redis.call('HSET', scores, ticket, ticket - priority * 1e10)
        enqueue(ticket)
        return 1""",
    "sites": """
        for _, ticket in ipairs(redis.call('ZRANGEBYSCORE', leases, 0, now)) do
            redis.call('ZREM', leases, ticket)
            enqueue(ticket)
        end
        return redis.call('SMEMBERS', sites)""",
    "take": """
        local ticket = redis.call('ZPOPMIN', sites .. ':' .. ARGV[1])[1]
        if not ticket then redis.call('SREM', sites, ARGV[1]) return nil end
        redis.call('ZADD', leases, now + ARGV[2], ticket)
        return {ticket, redis.call('HGET', requests, ticket)}""",
    "renew": "for i = 2, #ARGV do redis.call('ZADD', leases, 'XX', now + ARGV[1], ARGV[i]) end",
    "done": """
        local site = redis.call('HGET', homes, ARGV[1])
        if site then redis.call('ZREM', sites .. ':' .. site, ARGV[1]) end
        redis.call('ZREM', leases, ARGV[1])
        for _, hash in ipairs({requests, homes, scores}) do
            redis.call('HDEL', hash, ARGV[1])
        end""",
    "claim": """
        redis.call('HSETNX', seen, ARGV[1], ARGV[2])
        return redis.call('HGET', seen, ARGV[1]) == ARGV[2]""",
}


class SharedFrontier:
    def __init__(self, settings: BaseSettings, crawl: str) -> None:
        self._lease = settings.getint("AUTOSCRAPE_REDIS_LEASE", 30)
        self._keys = {name: f"autoscrape:{{{crawl}}}:{name}" for name in _KEYS}
        try:
            self._redis = get_redis_from_settings(settings)
            self._redis.ping()
        except (RedisError, ValueError) as error:
            raise AutoscrapeError(f"cannot reach Redis: {error}") from error
        self._scripts = {
            name: self._redis.register_script(_PRELUDE + s) for name, s in _SCRIPTS.items()
        }
        self._held: set[int] = set()
        self._closed = threading.Event()
        # In a thread, so that a busy event loop does not let leases lapse.
        threading.Thread(target=self._renew_leases, daemon=True).start()

    def _run(self, script: str, *arguments: str | int) -> Any:
        return self._scripts[script](list(self._keys.values()), arguments)

    def _renew_leases(self) -> None:
        while not self._closed.wait(self._lease / 4):
            with suppress(RedisError):
                self._run("renew", self._lease, *self._held.copy())

    def push(self, key: str | None, site: str, priority: int, request: str) -> bool:
        return bool(self._run("push", key or "", site, priority, request))

    def sites(self) -> list[str]:
        return [site.decode() for site in self._run("sites")]

    def take(self, site: str) -> tuple[int, str] | None:
        if not (taken := self._run("take", site, self._lease)):
            return None
        self._held.add(int(taken[0]))
        return int(taken[0]), taken[1].decode(errors="replace")

    def done(self, ticket: int) -> None:
        self._run("done", ticket)
        self._held.discard(ticket)

    def is_finished(self) -> bool:
        return not self._redis.exists(self._keys["requests"])

    def knows(self, key: str) -> bool:
        return bool(self._redis.hexists(self._keys["seen"], key))

    def claim(self, key: str, owner: str) -> bool:
        return bool(self._run("claim", key, owner))

    def count(self, site: str, name: str, amount: int = 1) -> int:
        return int(self._redis.hincrby(f"{self._keys['counts']}:{site}", name, amount))

    def counts(self, site: str) -> dict[str, int]:
        counts = self._redis.hgetall(f"{self._keys['counts']}:{site}")
        return {name.decode(): int(value) for name, value in counts.items()}

    def close(self) -> None:
        self._closed.set()
        if self.is_finished():
            for key in self._redis.scan_iter(self._keys["seen"].removesuffix("seen") + "*"):
                if self._redis.ttl(key) < 0:
                    self._redis.expire(key, _KEPT_AFTER_FINISH)
