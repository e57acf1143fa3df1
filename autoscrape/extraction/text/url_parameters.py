"""Dropping a URL's parameters, above all those that only track a visitor."""

from __future__ import annotations

import re
from collections.abc import Callable
from urllib.parse import unquote

from autoscrape.extraction.text.vocabulary import any_of

_TRACKING = re.compile(any_of("urls", "tracking parameters") + "=", re.I)
_REFERRAL = re.compile(any_of("urls", "referral parameters"), re.I)
_SESSION_IN_PATH = re.compile(rf";{any_of('urls', 'sessions in paths')}=[^/?]*", re.I)


def without_parameters(url: str, is_dropped: Callable[[str, str], object]) -> str:
    """The URL otherwise as it was written."""
    address, _, query = url.partition("#")[0].partition("?")
    kept = [
        p for p in query.split("&") if p and not is_dropped(*map(unquote, p.partition("=")[::2]))
    ]
    return address + ("?" + "&".join(kept) if kept else "")


def without_tracking(url: str) -> str:
    """Without campaign tags and session ids."""
    plain = without_parameters(url, lambda name, value: _TRACKING.match(f"{name}={value}"))
    return _SESSION_IN_PATH.sub("", plain)


def is_referral(parameter: str) -> bool:
    """Whether it usually says where a click came from. On some sites it names the product."""
    return bool(_REFERRAL.fullmatch(parameter))
