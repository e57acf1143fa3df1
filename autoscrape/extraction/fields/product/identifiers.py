"""The main product's SKU and GTIN."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from stdnum import ean

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.shared.agreement import identical
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.labels import each
from autoscrape.extraction.fields.shared.priors import CLAIMED
from autoscrape.extraction.fields.shared.short_values import (
    CODE,
    ShortValue,
    claimed,
    labelled,
    named_like,
    stand,
)
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import scale
from autoscrape.extraction.voting.voters import read_key

_SKU_KEYS = ("sku", "productid", "mpn", "product:retailer_item_id", "product:sku", "model")
_GTIN_KEYS = "gtin gtin13 gtin12 gtin14 gtin8 isbn ean upc og:upc product:ean product:upc".split()
_URL_CODE = re.compile(r"(?=.{4})[A-Za-z]{0,6}\d[A-Za-z0-9]{2,24}")
_SCHEME = re.compile(r"^(?:sku|mpn|isbn|upc):\s*", re.I)
_DIGITS = re.compile(r"\d[\d-]{6,16}\d")
_ID_FIELD = re.compile(any_of("keys", "product ids"), re.I)


def _skus(extractor: Extractor) -> list[Candidate[str]]:
    page = extractor.page
    values = [
        *claimed(extractor, page.markup.find(*_SKU_KEYS)),
        *claimed(extractor, page.state.find("sku")),
        *labelled(extractor, "sku", CODE),
        *labelled(extractor, "model", CODE),
        *labelled(extractor, "gtin", CODE),
        *named_like(extractor, "sku", CODE),
        *_in_forms(page),
        *in_url(page),
    ]
    # Markup may name the scheme, as in productID="sku:123".
    values = [f._replace(value=_SCHEME.sub("", f.value)) if ":" in f.value else f for f in values]
    return stand(extractor, [found for found in values if len(found.value) <= 50])


def _gtins(extractor: Extractor) -> list[Candidate[str]]:
    page = extractor.page
    values = [
        *claimed(extractor, page.markup.find(*_GTIN_KEYS)),
        *claimed(extractor, page.state.find("gtin")),
        *labelled(extractor, "gtin", _DIGITS),
    ]
    # Other codes pass the check digit by chance one time in ten, so only long ones may stand.
    values += [
        ShortValue(code.value, "sku", NOWHERE, [Vote(NOWHERE, "code", ["sku"])])
        for code in extractor.elect(SKU).candidates
        if len(code.value) == 13 and code.source != "url"
    ]
    digits = (found._replace(value=_digits(found.value)) for found in values)
    return stand(
        extractor,
        [found for found in digits if _is_gtin(found.value)],
        lambda value: value.lstrip("0"),
    )


def _digits(text: str) -> str:
    return re.sub(r"[\s-]", "", text)


def _is_gtin(value: str) -> bool:
    return value.isascii() and value.isdigit() and bool(int(value[:14])) and ean.is_valid(value)


def _in_forms(page: Page) -> Iterable[ShortValue]:
    tree, values = page.tree, dict[str, ShortValue]()
    for node in tree.by_tag["input"][:200]:
        field = tree.get(node, "name") or tree.get(node, "id")
        if _ID_FIELD.search(field) and CODE.fullmatch(value := tree.get(node, "value")):
            signals = ["input", *read_key(field), *scale("rank", len(values))]
            values.setdefault(
                value, ShortValue(value, "input", NOWHERE, [Vote(node, "form", signals)])
            )
    return list(values.values())[:3]


def in_url(page: Page) -> Iterator[ShortValue]:
    parts = re.split(r"[/_.,-]+", unquote(urls.split(page.url).path))
    codes = [(part, "path") for part in reversed(parts) if _URL_CODE.fullmatch(part)][:3]
    codes += [(v, k) for k, v in urls.query_of(page.url).items() if _URL_CODE.fullmatch(v)][:3]
    for rank, (code, place) in enumerate(codes):
        signals = ["url", *scale("rank", rank), *(["path"] if place == "path" else read_key(place))]
        yield ShortValue(code, "url", NOWHERE, [Vote(NOWHERE, "url", signals)])


SKU = Field(
    name="sku",
    nominate=_skus,
    holder="product",
    agrees=identical,
    thresholds=(0.3, 0.7),
    priors={"markup": CLAIMED, "label": {"sku": 2}},
)


GTIN = Field(
    name="gtin",
    nominate=_gtins,
    holder="product",
    read_label=each(lambda text: [_digits(text)]),
    agrees=lambda answer, label: answer.lstrip("0") == label.lstrip("0"),
    thresholds=(0.3, 0.7),
    priors={"markup": CLAIMED, "label": {"gtin": 2}},
)
