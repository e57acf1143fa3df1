"""The main product's SKU and GTIN."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from stdnum import ean

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.shared.short_values import (
    CODE,
    Find,
    claimed,
    labelled,
    named_like,
    stand,
)
from autoscrape.extraction.text import urls
from autoscrape.extraction.voting.election import Candidate, contest
from autoscrape.extraction.voting.extractor import Reading
from autoscrape.extraction.voting.signals import scale
from autoscrape.extraction.voting.voters import read_key

_SKU_KEYS = ("sku", "productid", "mpn", "product:retailer_item_id", "product:sku", "model")
_GTIN_KEYS = "gtin gtin13 gtin12 gtin14 gtin8 isbn ean upc og:upc product:ean product:upc".split()
_URL_CODE = re.compile(r"(?=.{4})[A-Za-z]{0,6}\d[A-Za-z0-9]{2,24}")
_SCHEME = re.compile(r"^(?:sku|mpn|isbn|upc):\s*", re.I)
_DIGITS = re.compile(r"\d[\d-]{6,16}\d")
_ID_FIELD = re.compile(
    r"sku|(?:prod|item|goods|article)\w{0,5}[-_]?(?:id|code|no|num)|^(?:pid|product|asin)$", re.I
)


@contest
def sku(reading: Reading) -> list[Candidate]:
    page = reading.page
    finds = [
        *claimed(reading, page.markup.find(*_SKU_KEYS)),
        *claimed(reading, page.state.find("sku")),
        *labelled(reading, "sku", CODE),
        *labelled(reading, "model", CODE),
        *labelled(reading, "gtin", CODE),
        *named_like(reading, "sku", CODE),
        *_in_forms(page),
        *in_url(page),
    ]
    # Markup may name the scheme, as in productID="sku:123".
    finds = [f._replace(value=_SCHEME.sub("", f.value)) if ":" in f.value else f for f in finds]
    return stand(reading, [find for find in finds if len(find.value) <= 50])


@contest
def gtin(reading: Reading) -> list[Candidate]:
    page = reading.page
    finds = [
        *claimed(reading, page.markup.find(*_GTIN_KEYS)),
        *claimed(reading, page.state.find("gtin")),
        *labelled(reading, "gtin", _DIGITS),
    ]
    # Other codes pass the check digit by chance one time in ten, so only long ones may stand.
    finds += [
        Find(code.value, "sku", NOWHERE, [(NOWHERE, "code", ["sku"])])
        for code in reading.elect(sku).candidates
        if len(code.value) == 13 and code.origin != "url"
    ]
    digits = (find._replace(value=re.sub(r"[\s-]", "", find.value)) for find in finds)
    return stand(
        reading, [find for find in digits if _is_gtin(find.value)], lambda value: value.lstrip("0")
    )


def _is_gtin(value: str) -> bool:
    return value.isascii() and value.isdigit() and bool(int(value[:14])) and ean.is_valid(value)


def _in_forms(page: Page) -> Iterable[Find]:
    tree, finds = page.tree, dict[str, Find]()
    for node in tree.by_tag["input"][:200]:
        field = tree.get(node, "name") or tree.get(node, "id")
        if _ID_FIELD.search(field) and CODE.fullmatch(value := tree.get(node, "value")):
            signals = ["input", *read_key(field), *scale("rank", len(finds))]
            finds.setdefault(value, Find(value, "input", NOWHERE, [(node, "form", signals)]))
    return list(finds.values())[:3]


def in_url(page: Page) -> Iterator[Find]:
    parts = re.split(r"[/_.,-]+", unquote(urls.split(page.url).path))
    codes = [(part, "path") for part in reversed(parts) if _URL_CODE.fullmatch(part)][:3]
    codes += [(v, k) for k, v in urls.query_of(page.url).items() if _URL_CODE.fullmatch(v)][:3]
    for rank, (code, place) in enumerate(codes):
        signals = ["url", *scale("rank", rank), *(["path"] if place == "path" else read_key(place))]
        yield Find(code, "url", NOWHERE, [(NOWHERE, "url", signals)])
