"""URLs from pages, which may be broken or of any scheme."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import SplitResult, parse_qsl, unquote, urljoin, urlsplit

from tldextract import TLDExtract

# The bundled suffix list: nothing is downloaded, and shops on one hosting domain stay apart.
_split_host = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
_MAX_URL_LENGTH = 4000
_PLAIN_URL = re.compile(r"(https?://[a-z0-9.-]+)?(/[!\"$-\[\]-~]*)")  # no fragment or backslash
_ACTIONS = (
    "cart|basket|bag|checkout|warenkorb|panier|carrito|carrinho|carrello|koszyk|kosik|sepet|"
    "login|logon|logout|signin|sign[-_]in|signup|sign[-_]up|register|account|my[-_]?account|mypage|"
    "anmelden|connexion|wish[-_]?list|merkzettel|favou?rites?|compare|product[-_]compare|"
    "(?:shopping|view|my)[-_]?(?:cart|bag|basket)|add[-_]?to[-_]?\\w+"
)
_ACTION_PATH = re.compile(rf"/(?:{_ACTIONS})(?:[-_]?add)?(?:\.\w+)?(?:[/;]|$)", re.I)
# Under these, a bag or a basket is merchandise.
_CATALOGUE = re.compile(r"/(?:collections?|categor(?:y|ies)|products?|tags?|[cp])/[^/]+", re.I)
_TRACKING = re.compile(
    r"(?:utm_\w+|[gfm]\w{0,3}clid|gad_\w+|_ga|_gl|srsltid|mc_[ce]id|ref|ref_|refer+er|spm|scid|trk\w*|"
    r"tracking\w*|aff(?:iliate)?(?:_?id)?|campaign|_pos|_sid|_ss|_fid|pr_\w+|"
    r"\w*sess(?:ion)?_?(?:id)?|oscsid|zenid)=|sid=\w{8}",
    re.I,
)
_SESSION_IN_PATH = re.compile(r";\w*(?:sessionid|sid)=[^/?]*", re.I)
_ACTION_QUERY = re.compile(
    rf"(?:^|&)(?:add[-_]?to[-_]?\w+=|(?:action|route|controller|act|mode|do|main_page|page)="
    rf"(?:\w+(?:/|%2f))?(?:{_ACTIONS}|add|buy_now|remove)\b)",
    re.I,
)


def split(url: str | None) -> SplitResult:
    try:
        return urlsplit(url or "")
    except ValueError:
        return urlsplit("")


def absolute(base: str | None, href: str) -> str | None:
    """An http or https URL without its fragment, or None."""
    href = href.strip()
    if not href or href[0] == "#" or len(href) > _MAX_URL_LENGTH:
        return None
    if href.startswith("//") and _plain_origin(base):
        href = f"{base}".partition("/")[0] + href
    if plain := _PLAIN_URL.fullmatch(href):  # most links; urljoin is slow
        origin, path = plain[1] or _plain_origin(base), plain[2]
        if origin and "/." not in path and "//" not in path:
            return origin + path
    try:
        url = urljoin(base or "", href)
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return url.partition("#")[0] if valid else None


@lru_cache(maxsize=16)
def _plain_origin(url: str | None) -> str | None:
    plain = _PLAIN_URL.match(url or "")
    return plain[1] if plain else None


def query_of(url: str | None) -> dict[str, str]:
    return dict(parse_qsl(split(url).query))


def is_action(url: str) -> bool:
    """Whether the link leads to a cart, a login, a wishlist or a comparison."""
    address, _, query = url.partition("?")
    path = "/" + (address.partition("//")[2].partition("/")[2] if "//" in address[:8] else address)
    if _ACTION_PATH.search(path) and _ACTION_PATH.search(_CATALOGUE.sub("/-", path)):
        return True
    return bool(query and _ACTION_QUERY.search(query))


@lru_cache(maxsize=64)
def site_of(url: str | None) -> str | None:
    """The registered domain, or the host and port where there is none."""
    parts = split(url)
    host = parts.hostname or ""
    name, suffix = split_host(host)
    return (
        f"{name}.{suffix}" if name and suffix else parts.netloc.rpartition("@")[2].lower() or None
    )


@lru_cache(maxsize=1024)
def split_host(host: str) -> tuple[str, str]:
    """The registered name and its public suffix: `shop` and `co.uk`."""
    parts = _split_host(host)
    if not parts.suffix and "." in host and host[-1].isalpha():  # a suffix that the list lacks
        name, suffix = host.split(".")[-2:]
        return name, suffix
    return parts.domain, parts.suffix


def without_tracking(url: str) -> str:
    """The URL without campaign tags and session ids, otherwise as it was written."""
    address, _, query = url.partition("#")[0].partition("?")
    kept = [pair for pair in query.split("&") if pair and not _TRACKING.match(pair)]
    return _SESSION_IN_PATH.sub("", address) + ("?" + "&".join(kept) if kept else "")


def identity(url: str) -> str:
    """What the URLs of one page share, whatever their scheme, `www`, tags and order of query."""
    parts = split(unquote(without_tracking(url)))
    query = "&".join(sorted(parts.query.split("&")))
    return f"{parts.netloc.lower().removeprefix('www.')}{parts.path.rstrip('/')}?{query}"
