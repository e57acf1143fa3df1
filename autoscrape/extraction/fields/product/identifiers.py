"""The main product's SKU and GTIN."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from stdnum import ean, isbn

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.agreement import identical
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.short_values import (
    CODE,
    LOOSE_CODE,
    STATED,
    ShortValue,
    around_name,
    claimed,
    labelled,
    named_like,
    seen,
    stand,
)
from autoscrape.extraction.signals.priors import CLAIMED
from autoscrape.extraction.signals.selected_variant import variant_claims
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.labels import each
from autoscrape.extraction.text.url_meaning import is_identifying, without_referrals
from autoscrape.extraction.text.url_parameters import without_tracking
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale
from autoscrape.extraction.voting.voters import read_key

_SKU_KEYS = ("sku", "productid", "mpn", "product:retailer_item_id", "product:sku", "model")
_GTIN_LENGTHS = (8, 12, 13, 14)
_GTIN_KEYS = (
    "gtin gtin13 gtin12 gtin14 gtin8 isbn ean upc og:upc og:ean "
    "product:gtin product:ean product:upc product:isbn"
).split()
_DIGITAL_LINK = re.compile(r"https?://.*?/01/(\d{8,14})(?!\d)")
_URL_CODE = re.compile(r"(?=.{4})[A-Za-z]{0,6}\d[A-Za-z0-9]{2,24}")
_SLUG_WORD = re.compile(r"[^\W\d_]{3,}[-_]")
_LEAST_ID_IN_A_SLUG = 7  # characters; shorter numbers are sizes, years and models
_SCHEME = re.compile(r"^(?:sku|mpn|isbn|upc):\s*", re.I)
_DIGITS = re.compile(r"\d[\d-]{6,16}[\dX]|\d{1,3}(?: \d{1,6}){2,4}")
_MIXED_CODE = re.compile(r"(?=.*\d\d)(?=.*[A-Z])[A-Z\d][A-Z\d_-]{3,24}")
_MAX_LENGTH = 50
_ID_SOURCES = ("url", "input", "state")
_COUPON_REACH = 60  # characters
_LONG_ID = 10  # digits
_ID_FIELD = re.compile(any_of("keys", "product ids"), re.I)


def _skus(extractor: Extractor) -> list[Candidate[str]]:
    page, paid = extractor.page, extractor.elect(PRICE).value
    values = [
        *claimed(extractor, page.markup.find(*_SKU_KEYS), paid),
        *claimed(extractor, variant_claims(page, "sku") + page.state.find("sku"), paid),
        *(
            found
            for concept in ("sku", "model")
            for pattern in (LOOSE_CODE, CODE)
            for found in labelled(extractor, concept, pattern)
        ),
        *_by_the_name(extractor),
        *labelled(extractor, "gtin", CODE),
        *named_like(extractor, "sku", CODE),
        *_in_forms(page),
        *_in_url(page),
    ]
    # Markup may name the scheme, as in productID="sku:123".
    values = [f._replace(value=_SCHEME.sub("", f.value)) if ":" in f.value else f for f in values]
    prices = {f"{paid}", f"{paid.normalize():f}"} if paid else set()
    values = [f for f in values if f.source == "label" or f.value not in prices]
    candidates = stand(
        extractor, [found for found in values if 1 < len(found.value) <= _MAX_LENGTH]
    )
    loose = [found.value for found in values if " " in found.value and found.source == "label"]
    labels = {c.key for c in candidates if c.source == "label" and not _is_gtin(c.value)}
    stated = {c.key for c in candidates if c.source in STATED and not _is_gtin(c.value)}
    for candidate in candidates:
        is_a_number = candidate.value.isdigit()
        signals = indicators(
            # A variant list with blank SKUs shows that the shop has none, only its database's ids.
            id_for_blank=is_a_number and _has_blank_skus(page),
            long_id=is_a_number and len(candidate.value) >= _LONG_ID,
            names_the_page=is_a_number and candidate.value in _body_numbers(page),
            only_labelled=candidate.source == "label" and stated <= {candidate.key},
            of_a_coupon=candidate.node != NOWHERE and _follows_a_coupon(page, candidate.node),
            id_beside_label=candidate.source in _ID_SOURCES
            and labels
            and candidate.key not in labels,
            cut_short=any(code.startswith(candidate.value + " ") for code in loose),
        )
        candidate.votes.append(Vote(NOWHERE, "code", signals))
    return candidates


def _follows_a_coupon(page: Page, node: int) -> bool:
    start, stop = page.tree.span(node)
    line = max(page.tree.text.rfind("\n", 0, start), start - _COUPON_REACH)
    said = page.concepts_between(line, min(stop, start + _COUPON_REACH))
    return not {"coupon", "save", "threshold", "free_shipping"}.isdisjoint(said)


@memoized
def _has_blank_skus(page: Page) -> bool:
    records = page.state.variants
    return bool(records) and all("sku" in record and not record["sku"] for record in records)


@memoized
def _body_numbers(page: Page) -> list[str]:
    bodies = page.tree.by_tag["body"][:1]
    return [number for body in bodies for number in re.findall(r"\d+", page.tree.classes(body))]


def labelled_sku(extractor: Extractor) -> str | None:
    """The SKU, if the page calls it one. An id from its URL or its forms may be anything's."""
    election = extractor.elect(SKU)
    sources = {c.source for c in election.candidates if c.value == election.value}
    return election.value if sources - {*_ID_SOURCES, "beside"} else None


def _by_the_name(extractor: Extractor) -> Iterator[ShortValue]:
    """An unlabelled code of letters and digits, alone or in brackets."""
    tree = extractor.tree
    for run in around_name(extractor, 2, 4):
        text = tree.runs[run].strip("()[]（）【】# ")
        if _MIXED_CODE.fullmatch(text) and run not in extractor.page.price_runs:
            yield seen(extractor, text, "beside", tree.run_nodes[run])


def _gtins(extractor: Extractor) -> list[Candidate[str]]:
    page, paid = extractor.page, extractor.elect(PRICE).value
    values = [
        *claimed(extractor, page.markup.find(*_GTIN_KEYS), paid),
        *claimed(extractor, variant_claims(page, "gtin") + page.state.find("gtin"), paid),
        *labelled(extractor, "gtin", _DIGITS),
    ]
    # Other codes pass the check digit by chance one time in ten, and so do a database's ids.
    values += [
        ShortValue(code.value, "sku", NOWHERE, [Vote(NOWHERE, "code", ["sku"])])
        for code in extractor.elect(SKU).candidates
        if len(code.value) in (12, 13) and _is_shown_or_called_sku(code)
    ]
    digits = (found._replace(value=_digits(found.value)) for found in values)
    return stand(
        extractor,
        [found for found in digits if _is_gtin(found.value)],
        lambda value: value.lstrip("0"),
    )


def _is_shown_or_called_sku(code: Candidate[str]) -> bool:
    signals = {signal for vote in code.votes for signal in vote.signals}
    is_an_id = not signals.isdisjoint({"id_for_blank", "also input", "also url"})
    is_called_so = not is_an_id and not signals.isdisjoint({"key sku", "key mpn", '"sku'})
    return code.node != NOWHERE or is_called_so


def _digits(text: str) -> str:
    """Spell a GTIN in its shortest standard length. An ISBN of ten digits becomes one of 13."""
    text = link[1] if (link := _DIGITAL_LINK.match(text)) else re.sub(r"[\s-]", "", text)
    if len(text) == 10 and isbn.is_valid(text):
        return str(isbn.to_isbn13(text))
    if len(text) not in _GTIN_LENGTHS:
        return text
    return text[-min(length for length in _GTIN_LENGTHS if length >= len(text.lstrip("0"))) :]


def as_gtin(text: str) -> str | None:
    """The first one in the text."""
    return next(filter(_is_gtin, map(_digits, _DIGITS.findall(text))), None)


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


def _in_url(page: Page) -> Iterator[ShortValue]:
    path = unquote(urls.split(page.url).path)
    parts = re.split(r"[/_.,-]+", path)
    codes = [(part, "path") for part in reversed(parts) if _URL_CODE.fullmatch(part)][:3]
    query = urls.query_of(without_referrals(without_tracking(page.url or "")))
    codes += [
        (value, name)
        for name, value in query.items()
        if _URL_CODE.fullmatch(value) and not _is_on_most_links(page, name)
    ][:3]
    for rank, (code, place) in enumerate(codes):
        signals = ["url", *scale("rank", rank), *(["path"] if place == "path" else read_key(place))]
        slug = next((step for step in path.split("/") if code in step), "")
        if len(_SLUG_WORD.findall(slug)) > 1:
            signals += ["in a slug", *indicators(short_in_a_slug=len(code) < _LEAST_ID_IN_A_SLUG)]
        yield ShortValue(code, "url", NOWHERE, [Vote(NOWHERE, "url", signals)])


def _is_on_most_links(page: Page, parameter: str) -> bool:
    """Such a parameter names the visit or the site, unless it is called an id."""
    links = [page.tree.get(node, "href") for node in page.tree.by_tag["a"]]
    carrying = sum(f"?{parameter}=" in link or f"&{parameter}=" in link for link in links)
    return 2 * carrying > len(links) and not is_identifying(parameter)


SKU = Field(
    name="sku",
    nominate=_skus,
    holder="product",
    agrees=identical,
    thresholds=(0.25, 0.7),
    priors={
        "markup": CLAIMED,
        "label": {
            **{"sku": 2, "model": 1, "gtin": 1.5, "heads_row": 1.5},
            **{"loose": -2, "loose_after_colon": 4},
        },
        "value": {"against label": -2},
        "code": {"id_for_blank": -2, "names_the_page": -1, "only_labelled": 2}
        | {"id_beside_label": -2, "cut_short": -2},
        "url": {"short_in_a_slug": -3},
        "position": {"beside": 1},
    },
    fixed={"label": {"lettered": 2.5}, "code": {"of_a_coupon": -6}},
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
