"""The one form in which a crawl tells what it skipped or failed on."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple


class Cause(str, Enum):
    """The manual explains each value, and reports show it."""

    BLOCKED = "blocked"
    SERVER_ERROR = "server_error"
    UNREACHABLE = "unreachable"
    ROBOTS_UNREADABLE = "robots_unreadable"
    NOTICE = "notice"

    DENIED = "denied"
    FORBIDDEN = "forbidden"
    HTTP_ERROR = "http_error"
    ROBOTS = "robots"
    PRIVATE = "private"
    TOO_LARGE = "too_large"
    REDIRECTED = "redirected"

    MAX_PAGES = "max_pages"
    MAX_ITEMS = "max_items"
    TIME_LIMIT = "time_limit"
    INTERRUPTED = "interrupted"
    NOT_RESUMABLE = "not_resumable"
    DUPLICATE = "duplicate"
    OTHER_SHOP = "other_shop"

    NEEDS_BROWSER = "needs_browser"
    UNEXPANDED = "unexpanded"
    UNRENDERED = "unrendered"
    CUT_SHORT = "cut_short"

    UNREACHED = "unreached"
    CONTRADICTED = "contradicted"
    NO_ITEM = "no_item"
    PAST_LIMIT = "past_limit"
    EXTRACTION_ERROR = "extraction_error"
    SPIDER_ERROR = "spider_error"
    PIPELINE_ERROR = "pipeline_error"
    DROPPED = "dropped"


PASSING = (Cause.BLOCKED, Cause.SERVER_ERROR, Cause.UNREACHABLE, Cause.ROBOTS_UNREADABLE)
FAILED_REQUESTS = (
    *PASSING,
    *(Cause.DENIED, Cause.FORBIDDEN, Cause.HTTP_ERROR, Cause.ROBOTS),
    *(Cause.PRIVATE, Cause.TOO_LARGE, Cause.REDIRECTED),
)
CAPS = (Cause.MAX_PAGES, Cause.MAX_ITEMS, Cause.TIME_LIMIT)
LEFT_FOR_LATER = (*PASSING, *CAPS, Cause.NOTICE, Cause.INTERRUPTED)  # A job's next run gets these.


class Promise(str, Enum):
    """What gave reason to expect an item, or further items, at a URL."""

    LIST = "list"
    CARD = "card"
    PAGER = "pager"
    SITEMAP = "sitemap"
    HISTORY = "history"


class Problem(NamedTuple):
    url: str
    cause: Cause
    promise: Promise | None = None  # A link that was only a guess has none.
