"""What a URL's words say that it does."""

from __future__ import annotations

import re

from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_parameters import is_referral, without_parameters
from autoscrape.extraction.text.vocabulary import any_of


def _words(name: str) -> str:
    return any_of("urls", name)


_STEP_END = r"(?:[-_]?add)?(?:\.\w+)?(?:[/;?]|$)"
_ACTION_PATH = re.compile(rf"/{_words('actions')}{_STEP_END}", re.I)
_TOP = rf"(?:/[a-z]{{2}}(?:[-_][a-z]{{2}})?)?(?:/{_words('shop folders')})*/"
_ACTION_AT_THE_TOP = re.compile(
    rf"{_TOP}(?:{_words('top actions')}{_STEP_END}|{_words('relays')}(?:/\d|/?\?|\.(?!htm)\w))",
    re.I,
)
_DOUBTFUL = re.compile(rf"{_TOP}{_words('doubtful actions')}{_STEP_END}", re.I)
_CATALOGUE = re.compile(rf"/{_words('catalogue folders')}/[^/?]+", re.I)
_ACTION_QUERY = re.compile(
    rf"(?:^|&)(?:{_words('adding parameters')}=|{_words('routing parameters')}="
    r"(?:[^&]*?(?:[/_.]|%2f))?"
    rf"(?:{_words('actions')}|{_words('top actions')}|{_words('doubtful actions')}"
    rf"|{_words('routed actions')})(?![a-z-]))",
    re.I,
)
_PAGE_NUMBER = re.compile(rf"[?&;/_,-]{_words('page parameters')}[=/_-]?(\d{{1,5}})(?!\d)", re.I)
_IDENTIFYING = re.compile(_words("identifying parameters"), re.I)
_ROUTING = re.compile(_words("routing parameters"), re.I)
_LANGUAGE = re.compile(_words("language parameters"), re.I)
_FILTERING = re.compile(_words("filtering parameters"), re.I)
_REARRANGING = re.compile(_words("rearranging parameters"), re.I)


def is_action(url: str) -> bool:
    """Whether the link plainly acts, or leads to a cart, a login or a wishlist."""
    path, query = _path_of(url), url.partition("?")[2]
    if _ACTION_PATH.search(path) and _ACTION_PATH.search(_CATALOGUE.sub("/-", path)):
        return True
    return bool(_ACTION_AT_THE_TOP.match(path) or (query and _ACTION_QUERY.search(query)))


def may_act(url: str) -> bool:
    """Whether it does so plainly, or has a name such as `/bag`, which a category may have too."""
    return is_action(url) or bool(_DOUBTFUL.match(_path_of(url)))


def _path_of(url: str) -> str:
    address, mark, _ = url.partition("?")
    path = address.partition("//")[2].partition("/")[2] if "//" in address[:8] else address
    return "/" + path.lstrip("./") + mark


def is_identifying(parameter: str) -> bool:
    """Whether a query parameter usually names a product or a category."""
    return bool(_IDENTIFYING.search(parameter))


def is_routing(parameter: str, value: str) -> bool:
    """Whether it chooses the kind of page, as a path would."""
    return bool(_ROUTING.fullmatch(parameter)) and not any(map(str.isdigit, value))


def is_language(parameter: str) -> bool:
    return bool(_LANGUAGE.fullmatch(parameter))


def is_rearranging(parameter: str) -> bool:
    """Whether it sorts, filters or restyles a page."""
    return bool(_REARRANGING.search(parameter))


def is_filtering(parameter: str) -> bool:
    return bool(_FILTERING.search(parameter))


def without_referrals(url: str) -> str:
    """Where a number in the rest names the page, `ref` and its like cannot."""
    plain = without_parameters(url, lambda name, _: is_referral(name))
    last = urls.split(plain).path.rstrip("/").rpartition("/")[2]
    ids = [value for name, value in urls.query_of(plain).items() if is_identifying(name)]
    return plain if any(map(str.isdigit, "".join([last, *ids]))) else url


def page_number(url: str | None) -> int | None:
    """Only in a list's URL is it sure to be one: `/p/3` may as well be a product."""
    numbers = _PAGE_NUMBER.findall(url or "")
    return int(numbers[-1]) if numbers else None


def without_page_number(url: str) -> str:
    return _PAGE_NUMBER.sub(lambda number: "?" if number[0].startswith("?") else "", url)
