"""Why a request failed."""

from __future__ import annotations

from scrapy.exceptions import IgnoreRequest
from scrapy.spidermiddlewares.httperror import HttpError

from autoscrape._scrapy_internals import is_refused_by_robots_txt

_REFUSALS = (401, 403, 429, 451, 503)


def cause_of(error: BaseException | None) -> str:
    """The name under which a site's summary counts the failure."""
    if isinstance(error, HttpError):
        return "blocked" if error.response.status in _REFUSALS else "http_error"
    if is_refused_by_robots_txt(error):
        return "robots"
    return "redirected" if isinstance(error, IgnoreRequest) else "unreachable"
