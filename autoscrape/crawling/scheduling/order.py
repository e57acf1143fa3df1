"""A site's pages are read in the order in which they were asked for, however its answers come.

So the same shop gives the same rows on every run. An answer that comes early goes back to the
scheduler in a copy of its request, and is played again when its turn has come.
"""

from __future__ import annotations

from typing import Any

from scrapy import Request
from scrapy.http import Response

from autoscrape.crawling.scheduling.site_crawl import HELD, TICKET
from autoscrape.crawling.visit import UNSENT, Visit
from autoscrape.plugin.component import Component


class Holding(Component):
    """Downloader middleware: it stands last, so the others see each answer once."""

    def process_response(self, request: Request, response: Response) -> Request | Response:
        spider: Any = self._crawler.spider
        if TICKET not in request.meta or spider.crawls[Visit.of(request).site].is_turn_of(request):
            return response
        return request.replace(meta=request.meta | {HELD: response})


class Replaying:
    """Downloader middleware: it stands first, so the others see each request once."""

    def process_request(self, request: Request) -> Response | None:
        response: Response | None = request.meta.pop(HELD, None)
        if not response and TICKET in request.meta and Visit.of(request).kind in UNSENT:
            request.meta["dont_cache"] = True
            return Response(request.url, status=204)
        return response
