"""Variants in markup and script state: lists of records, known by their shape."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import takewhile
from typing import Any

from autoscrape.extraction.document.class_names import read_names
from autoscrape.extraction.document.markup import Entity
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.product.identifiers import as_gtin
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.name import NAME, is_about
from autoscrape.extraction.fields.variants.variant import MAX_VARIANTS, Listing, Variant, stock_in
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.amounts import parse_claimed
from autoscrape.extraction.text.labels import as_list
from autoscrape.extraction.text.normalising import plain, squash
from autoscrape.extraction.text.vocabulary import any_of, terms, terms_by_name
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators

_KEYS = {name: re.compile(any_of("variant keys", name)) for name in terms_by_name("variant keys")}
_GONE, _AHEAD = terms("values", "gone"), terms("values", "ordered ahead")
_REPLACED = ("listprice", "strikethroughprice", "srp", "regularprice")
_SEPARATORS = " -–—/|,:"
_MEMBERSHIP = frozenset({"isVariantOf", "inProductGroupWithID"})
_REMARK = re.compile(r"[(\[（【][^()\[\]]{1,30}[)\]）】]$")
_MAX_NAME = 200
_MAX_OPTIONS = 1000


@lru_cache(maxsize=2048)
def _role(key: str) -> str | None:
    squashed = squash(key)
    if _KEYS["prices"].search(squashed):
        hints = read_names(key)[0]
        is_other = _KEYS["other prices"].search(squashed) or {"member", "subscription"} & {*hints}
        is_old = "old" in hints or "regular" in hints
        return None if is_other else "regular" if is_old else "sale" if "sale" in hints else "price"
    roles = (name for name in _KEYS if name not in ("lists", "other lists", "amounts", "nameless"))
    return next((n for n in roles if "price" not in n and _KEYS[n].fullmatch(squashed)), None)


def in_markup(extractor: Extractor) -> Iterator[Listing]:
    claims = extractor.page.markup.find("name")
    products = {id(c.entity): c for c in claims if c.entity and not c.aside and c.subject}
    for claim in products.values():
        entity = claim.entity or {}
        offers = [
            o
            for offer in _entities(entity, "offers")
            for o in _entities(offer, "offers") or [offer]
        ]
        grouped = [*map(_with_its_offer, _entities(entity, "hasVariant"))]
        records = grouped or [next(iter(_entities(o, "itemOffered")), {}) | o for o in offers]
        if len(records) > 1:
            signals = [is_about(extractor, claim.subject), *indicators(grouped=grouped)]
            yield _listing(extractor, "markup", records, signals)
    # The variants may also stand on their own, and name their group.
    members = [c for c in products.values() if not _MEMBERSHIP.isdisjoint(c.entity or ())]
    if len(members) > 1 and not any("hasVariant" in (c.owner or ()) for c in members):
        records = [_with_its_offer(claim.entity or {}) for claim in members]
        yield _listing(
            extractor, "markup", records, [is_about(extractor, members[0].subject), "grouped"]
        )


def _with_its_offer(variant: Entity) -> Entity:
    return variant | next(iter(_entities(variant, "offers")), {}) | {"name": variant.get("name")}


def _entities(entity: Entity, key: str) -> list[Entity]:
    return [value for value in as_list(entity.get(key)) if isinstance(value, dict)]


def in_state(extractor: Extractor) -> Iterator[Listing]:
    for key, records in extractor.page.state.priced_lists:
        roles = set(map(_role, records[0]))
        if roles & {"titles", "values", "one value"} and roles & {"price", "sale", "regular"}:
            signals = indicators(
                called_so=_KEYS["lists"].search(key.lower()),
                called_otherwise=_KEYS["other lists"].search(key.lower()),
                has_options=roles & {"values", "one value"},
                has_stock=roles & {"in stock", "sold out", "quantities"},
            )
            if "called_otherwise" not in signals:
                yield _listing(extractor, "state", records, signals)


def _listing(
    extractor: Extractor, source: str, records: list[Entity], signals: list[str]
) -> Listing:
    page = extractor.page
    variants = [_read(page, record) for record in records[: MAX_VARIANTS + 1]]
    _drop_products_name(variants, extractor.elect(NAME).value or "")
    if source == "state":
        _align_with_the_page(extractor, variants, records)
    if source == "state" and (factor := _minor_units(extractor, variants)):
        for variant in variants:
            variant.price = variant.price and variant.price.scaleb(-factor)
            variant.regular_price = variant.regular_price and variant.regular_price.scaleb(-factor)
    paths = {urls.split(variant.url).path for variant in variants if variant.url}
    signals += indicators(other_pages=len(paths) > 1 and urls.split(page.url).path not in paths)
    return Listing(source, variants, NOWHERE, signals)


def _align_with_the_page(
    extractor: Extractor, variants: list[Variant], records: list[Entity]
) -> None:
    """Records may hold net and gross prices, or only surcharges. The page shows which is paid."""
    page, paid = extractor.page, extractor.elect(PRICE).value
    if not paid or any(v.price in (paid, 100 * paid) for v in variants):
        return
    for key in (key for key in records[0] if _KEYS["prices"].search(key.lower())):
        amounts = [_amount(page, record.get(key)) for record in records[: len(variants)]]
        is_added = _role(key) == "price" and any(str(r.get(key)) == "0" for r in records)
        is_added = is_added and max(amount or 0 for amount in amounts) < paid
        if paid in amounts or is_added:
            for variant, amount in zip(variants, amounts, strict=True):
                variant.price = paid + (amount or 0) if is_added else amount
                variant.regular_price = None
            return


def _minor_units(extractor: Extractor, variants: list[Variant]) -> int:
    """The decimal places by which the prices must move to agree with the page's."""
    paid, prices = extractor.elect(PRICE).value, {v.price for v in variants if v.price}
    for shown in ({paid} if paid else set(), {p.amount.value for p in extractor.page.prices[:20]}):
        for places in (0, 2, 3):
            if not shown.isdisjoint(price.scaleb(-places) for price in prices):
                return places
    for variant in variants:  # unchecked, an amount may be a hundred times too high
        variant.price = variant.regular_price = None
    return 0


def _read(page: Page, record: Entity) -> Variant:
    by_role: dict[str | None, list[Any]] = {}
    for key, value in record.items():
        if value not in (None, "", []):
            by_role.setdefault(_role(key), []).append(value)

    def text(role: str) -> str | None:
        return next(filter(None, map(_text, by_role.get(role, ()))), None)

    def amount(role: str) -> Decimal | None:
        return next(filter(None, (_amount(page, value) for value in by_role.get(role, ()))), None)

    specified = {is_old: _amount(page, part) for is_old, part in _specifications(record)[::-1]}
    price = amount("sale") or amount("price") or specified.get(False) or specified.get(True)
    price = price or amount("regular")
    higher = [
        p
        for p in (amount("regular"), amount("price"), specified.get(True))
        if p and price and p > price
    ]
    options = next(filter(None, (_options(page, v) for v in by_role.get("values", ()))), None)
    options = options or [name for name in map(_text, by_role.get("one value", ())) if name]
    titles = sorted(filter(None, map(_text, by_role.get("titles", ()))), key=len)
    query = next((v for v in by_role.get("values", ()) if isinstance(v, dict)), {})
    stated = urls.query_of(text("urls")).items()
    codes = (value for name, value in stated if name.lower().endswith(("sku", "code")))
    return Variant(
        " / ".join(options) or next(iter(titles), None),
        price,
        next(iter(higher), None),
        _stock(page, by_role),
        text("skus") or next(codes, None),
        as_gtin(text("gtins") or ""),
        page.link(text("images") or ""),
        page.link(text("urls") or ""),
        text("ids"),
        {name: value for name, value in query.items() if isinstance(value, str)},
    )


def _specifications(record: Entity) -> list[tuple[bool, Entity]]:
    """Return each `priceSpecification`, with whether it is of a price that a sale replaces."""
    parts = _entities(record, "priceSpecification")
    kinds = (str(_text(part.get("priceType"))).lower() for part in parts)
    return [(kind.endswith(_REPLACED), part) for kind, part in zip(kinds, parts, strict=True)]


def _text(value: Any) -> str | None:
    value = next(iter(as_list(value)), None)
    if isinstance(value, dict):
        keys = ("value", "label", "src", "url", "contentUrl", "@id", "name")
        value = next((value[key] for key in keys if isinstance(value.get(key), str)), None)
    return plain(value) if isinstance(value, str) and len(value) < 10 * _MAX_NAME else None


def _amount(page: Page, value: Any) -> Decimal | None:
    value = next(iter(as_list(value)), None)
    if isinstance(value, dict):
        value = next((v for k, v in value.items() if _KEYS["amounts"].fullmatch(k.lower())), None)
        value = next(iter(as_list(value)), None)
    is_amount = isinstance(value, str) and len(value) < 30
    return parse_claimed(value, page.notation.currency_of(""), set()) if is_amount else None


def _options(page: Page, values: Any) -> list[str]:
    """A record may hold the form's values, for which the form shows other words."""
    texts = filter(
        None, map(_text, values.values() if isinstance(values, dict) else as_list(values))
    )
    words = (_option_words(page).get(t, t) if isinstance(values, dict) else t for t in texts)
    return [*filter(None, (_without_stock(page, text) for text in words))]


def _without_stock(page: Page, text: str) -> str:
    remark = _REMARK.search(text)
    return text[: remark.start()].strip() if remark and stock_in(page, remark[0]) else text


@memoized
def _option_words(page: Page) -> dict[str, str]:
    """Where two lists share a value, the one in a form that buys gives its words."""
    tree = page.tree

    def buys(option: int) -> bool:
        form = tree.enclosing(option, "form")
        return form != NOWHERE and bool(tree.count(form, page.buy_buttons))

    options = sorted(tree.by_tag["option"][:_MAX_OPTIONS], key=buys)
    return {
        page.tree.get(node, "value").rpartition(":")[2]: page.tree.text_of(node)
        for node in options
        if page.tree.length(node)
    }


def _stock(page: Page, by_role: dict[str | None, list[Any]]) -> str | None:
    for role, gone in (("in stock", False), ("sold out", True)):
        if flags := [str(v).lower() in ("true", "1") for v in by_role.get(role, ())]:
            return "OutOfStock" if flags[0] == gone else "InStock"
    for said in filter(
        None, map(_text, by_role.get("stock texts", []) + by_role.get("quantities", []))
    ):
        word = squash(said)
        if word.endswith(_GONE + _AHEAD):
            return "OutOfStock" if word.endswith(_GONE) else "PreOrder"
        if word.isdecimal():
            return "InStock" if word.strip("0") and "-" not in said else "OutOfStock"
        if word.endswith(("instock", "availability", "onlineonly")):
            return "InStock"
        return stock_in(page, said)
    return None


def _agree(letters: tuple[str, ...]) -> bool:
    return len(set(letters)) == 1


def _drop_products_name(variants: list[Variant], product: str) -> None:
    names = [variant.name or "" for variant in variants]
    shared = "".join(letters[0] for letters in takewhile(_agree, zip(*names, strict=False)))
    if product and (at := shared.lower().find(product.lower())) >= 0:
        cut = at + len(product)
    else:
        cut = max(shared.rfind(" - "), 0)
    for variant, name in zip(variants, names, strict=True):
        name = name[cut:].strip(_SEPARATORS)
        name = name[1:-1] if name[:1] + name[-1:] == "()" else name
        is_real = len(name) < _MAX_NAME and not _KEYS["nameless"].fullmatch(squash(name))
        variant.name = name if name and is_real and len(set(names)) > 1 else None
