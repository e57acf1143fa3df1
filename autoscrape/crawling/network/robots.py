"""robots.txt as RFC 9309 has it: a site whose rules cannot be read is closed."""

from __future__ import annotations

from collections import defaultdict

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import DeferredLock

from autoscrape.crawling.network.private import PrivateAddressError
from autoscrape.extraction.text import urls
from autoscrape.plugin.component import Component
from autoscrape.urls.site import Site

FOR_ROBOTS = "autoscrape_robots"  # in a request's meta: the origin whose rules it fetches
MAX_CRAWL_DELAY = 30  # seconds
_MAX_SIZE = 512_000  # bytes that are read; the standard's least
_OUR_NAME = "autoscrape"

_crawl_delay_read = object()  # This signal carries a `host` and its `seconds`.


class CrawlDelays:
    """Collects the delays that hosts ask for."""

    def __init__(self, crawler: Crawler) -> None:
        self._seconds: dict[Site, float] = {}
        crawler.signals.connect(self._note, _crawl_delay_read)

    def _note(self, host: Site, seconds: float) -> None:
        self._seconds[host] = seconds

    def of(self, host: Site) -> float:
        return self._seconds.get(host, 0)


class DisallowedError(IgnoreRequest):
    def __init__(self) -> None:
        super().__init__("forbidden by robots.txt")


class RobotsUnreadableError(IgnoreRequest):
    def __init__(self, cause: object, response: Response | None = None) -> None:
        super().__init__(f"robots.txt cannot be read ({cause})")
        self.response = response


class Robots(Component):
    """Downloader middleware: takes the place of Scrapy's own for robots.txt."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        self._crawler = crawler
        self._rules: dict[str, Protego] = {}
        self._locks: dict[str, DeferredLock] = defaultdict(DeferredLock)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        parts, agent = urls.split(request.url), self._agent(request)
        origin = f"{parts.scheme}://{parts.netloc}"
        if origin not in self._rules:
            lock = self._locks[origin]
            await maybe_deferred_to_future(lock.acquire())
            try:
                if origin not in self._rules:
                    self._rules[origin] = await self._read(origin, request, agent)
            finally:
                lock.release()
        if not self._rules[origin].can_fetch(request.url, agent):
            raise DisallowedError

    def _agent(self, request: Request) -> str:
        settings = self._crawler.settings
        sent = (request.headers.get("User-Agent") or b"").decode("latin-1")
        agent: str = settings["ROBOTSTXT_USER_AGENT"] or sent or settings["USER_AGENT"] or _OUR_NAME
        return _OUR_NAME if agent.startswith(_OUR_NAME + "/") else agent

    async def _read(self, origin: str, asking: Request, agent: str) -> Protego:
        meta = {FOR_ROBOTS: origin, "dont_obey_robotstxt": True, "dont_retry": True}
        meta |= {name: asking.meta[name] for name in ("dont_cache",) if name in asking.meta}
        assert self._crawler.engine
        try:
            request = Request(
                f"{origin}/robots.txt", NO_CALLBACK, meta=meta | {"allow_offsite": True}
            )
            response = await self._crawler.engine.download_async(request)
        except PrivateAddressError as error:
            if error.host == urls.split(origin).hostname:
                raise
            return Protego.parse("")
        except IgnoreRequest:  # too many redirects, which the standard counts as no file
            return Protego.parse("")
        except Exception as error:
            raise RobotsUnreadableError(str(error) or type(error).__name__) from error
        if response.status >= 500 or response.status == 429:
            raise RobotsUnreadableError(f"status {response.status}", response)
        body = response.body[:_MAX_SIZE] if response.status < 300 else b""
        rules = Protego.parse(body.decode("utf-8-sig", errors="replace"))
        if (seconds := rules.crawl_delay(agent) or 0) > 0:
            self._crawler.signals.send_catch_log(
                _crawl_delay_read, host=Site.of(origin), seconds=min(seconds, MAX_CRAWL_DELAY)
            )
        return rules
