"""What a URL's words say that it does."""

from __future__ import annotations

import re

_ACTIONS = (
    "cart|basket|bag|checkout|warenkorb|panier|carrito|carrinho|carrello|koszyk|kosik|sepet|"
    "login|logon|logout|signin|sign[-_]in|signup|sign[-_]up|register|account|my[-_]?account|mypage|"
    "anmelden|connexion|wish[-_]?list|merkzettel|favou?rites?|compare|product[-_]compare|"
    "(?:shopping|view|my)[-_]?(?:cart|bag|basket)|add[-_]?to[-_]?\\w+"
)
_ACTION_PATH = re.compile(rf"/(?:{_ACTIONS})(?:[-_]?add)?(?:\.\w+)?(?:[/;]|$)", re.I)
# Under these, a bag or a basket is merchandise.
_CATALOGUE = re.compile(r"/(?:collections?|categor(?:y|ies)|products?|tags?|[cp])/[^/]+", re.I)
_ACTION_QUERY = re.compile(
    rf"(?:^|&)(?:add[-_]?to[-_]?\w+=|(?:action|route|controller|act|mode|do|main_page|page)="
    rf"(?:\w+(?:/|%2f))?(?:{_ACTIONS}|add|buy_now|remove)\b)",
    re.I,
)


def is_action(url: str) -> bool:
    """Whether the link leads to a cart, a login, a wishlist or a comparison."""
    address, _, query = url.partition("?")
    path = "/" + (address.partition("//")[2].partition("/")[2] if "//" in address[:8] else address)
    if _ACTION_PATH.search(path) and _ACTION_PATH.search(_CATALOGUE.sub("/-", path)):
        return True
    return bool(query and _ACTION_QUERY.search(query))
