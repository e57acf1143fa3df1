"""Which URLs are the same page."""

from __future__ import annotations

import re
from urllib.parse import unquote

from autoscrape.extraction.text import urls
from autoscrape.extraction.text.vocabulary import any_of

_TRACKING = re.compile(any_of("urls", "tracking parameters") + "=", re.I)
_SESSION_IN_PATH = re.compile(rf";{any_of('urls', 'sessions in paths')}=[^/?]*", re.I)


def without_tracking(url: str) -> str:
    """The URL without campaign tags and session ids, otherwise as it was written."""
    address, _, query = url.partition("#")[0].partition("?")
    kept = [pair for pair in query.split("&") if pair and not _TRACKING.match(pair)]
    return _SESSION_IN_PATH.sub("", address) + ("?" + "&".join(kept) if kept else "")


def url_identity(url: str) -> str:
    """What the URLs of one page share, whatever their scheme, `www`, tags and order of query."""
    parts = urls.split(unquote(without_tracking(url)))
    query = "&".join(sorted(parts.query.split("&")))
    return f"{parts.netloc.lower().removeprefix('www.')}{parts.path.rstrip('/')}?{query}"
