"""Variants that a visitor sees: in selects, radio buttons, swatches, and rows of offers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import islice

from babel import Locale

from autoscrape.extraction.blocks.cards import is_teaser
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.product.offer_area import in_other_card, main_button
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.fields.variants.combinations import combinations
from autoscrape.extraction.fields.variants.variant import MAX_VARIANTS, Listing, Variant, stock_in
from autoscrape.extraction.signals.choices import is_marked, is_quantity_table
from autoscrape.extraction.signals.surroundings import is_plain, is_struck, starts_range
from autoscrape.extraction.text.normalising import squash, tidy
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators

_NO_VARIANTS = re.compile(any_of("controls", "no variants"), re.I)
_OTHER_CHOICES = frozenset(
    "quantity shipping free_shipping sort extra subscription instalment review threshold".split()
)
_STOCK = frozenset({"sold_out", "in_stock", "preorder"})
_COUNTRIES = frozenset(Locale("en").territories.values())
_LEFT_OVER = re.compile(r"[(\[（【][\s+\-−＋:,]*[)\]）】]|[\s+\-–−＋:,|]+$|^[\s\-–:,|]+")
# What is left of a surcharge of nothing, or of a remark in brackets whose amount or stock was cut.
_UNFINISHED = re.compile(r"[(\[（【]?\s*[+＋]\s*\D{0,3}0(?:[.,]0+)?\D{0,3}$|[(\[（【][\s\d+＋−-]*$")
_BEFORE, _AFTER = 5, 80  # runs around the name
_MAX_CONTROLS = 3000
_MAX_CHOICE, _MAX_SWATCH, _MAX_ROW = 150, 30, 300  # characters
_ROW_LEVELS = 5

_Group = tuple[str, int, list[int]]  # its kind, the node that names it, and its choices


def in_controls(extractor: Extractor) -> Iterator[Listing]:
    groups = [*_selects(extractor.page), *_radios(extractor.page)]
    groups = [group for group in groups if _is_about_the_product(extractor, group)]
    others = [*_swatches(extractor), *_rows(extractor)]
    groups += (group for group in others if _is_about_the_product(extractor, group))
    listings = [
        listing for group in groups if len((listing := _read(extractor, group)).variants) > 1
    ]
    values = [{word for variant in each.variants for word in variant.words} for each in listings]
    for listing, own in zip(listings, values, strict=True):
        # Beside a list of sizes, a list of colours names no variant by itself.
        is_partial = any(2 * len(other - own) > len(other) for other in values)
        yield listing._replace(signals=listing.signals + indicators(one_of_several=is_partial))
    yield from combinations(listings, extractor.elect(PRICE).value)


def _selects(page: Page) -> Iterator[_Group]:
    tree = page.tree
    for select in tree.by_tag["select"][:_MAX_CONTROLS]:
        options = tree.inside(select, tree.by_tag["option"])[: MAX_VARIANTS + 2]
        # A prompt sends nothing.
        yield (
            "select",
            select,
            [o for o in options if tree.elements[o].get("value") not in ("", "*", "**", "-1", "0")],
        )


def _radios(page: Page) -> Iterator[_Group]:
    tree, groups = page.tree, defaultdict[str, list[int]](list)
    for node in tree.by_tag["input"][:_MAX_CONTROLS]:
        if tree.get(node, "type") == "radio":
            groups[tree.get(node, "name")].append(node)
    labels = {tree.get(node, "for"): node for node in tree.by_tag["label"]} if groups else {}
    labels.pop("", None)
    for inputs in groups.values():
        shown = [
            max(labels.get(tree.get(n, "id"), NOWHERE), tree.enclosing(n, "label")) for n in inputs
        ]
        yield "radio", inputs[0], [node for node in shown if node != NOWHERE]


def _is_in_the_buying_form(extractor: Extractor, node: int) -> bool:
    form = extractor.tree.enclosing(node, "form")
    return form != NOWHERE and extractor.tree.contains(form, main_button(extractor))


def _is_by_the_offer(extractor: Extractor, node: int) -> bool:
    """In the form that buys, or else near the name or the price and in no form that does not."""
    page, tree = extractor.page, extractor.tree
    if (form := tree.enclosing(node, "form")) != NOWHERE:
        if _is_in_the_buying_form(extractor, node):
            return True
        sells = tree.count(form, page.buy_buttons) or tree.count(form, page.price_nodes)
        is_telling = page.buy_buttons or tree.get(form, "method").lower() == "get"
        if is_telling and not (sells or "variant" in page.region(node)):
            return False
    runs = [found.run for found in extractor.elect(PRICE).shown_prices()[:2]]
    runs.append(tree.first_runs[or_root(anchor_of(extractor))])
    return any(-_BEFORE <= tree.first_runs[node] - run < _AFTER for run in runs)


def _swatches(extractor: Extractor) -> Iterator[_Group]:
    page, tree, anchor = extractor.page, extractor.tree, or_root(anchor_of(extractor))
    stop, groups = max(main_button(extractor), anchor), defaultdict[int, list[int]](list)
    for tag in ("li", "button", "a"):
        for node in tree.by_tag[tag]:
            if anchor < node < stop and tree.length(node) < _MAX_SWATCH:
                groups[tree.parents[node]].append(node)
    for parent, nodes in groups.items():
        if len(nodes) > 1 and not tree.count(parent, tree.by_tag["input"]):
            holders = (nodes[0], *islice(tree.lineage(parent), 2))
            is_named = any("variant" in page.hints(holder) for holder in holders)
            if is_named or all(tree.get(node, "data-value") for node in nodes):
                yield "swatch", parent, nodes


def _rows(extractor: Extractor) -> Iterator[_Group]:
    """Siblings of one build around the price, each with a price and a way to buy."""
    page, tree, seen = extractor.page, extractor.tree, extractor.elect(PRICE).shown_prices()
    for row in islice(tree.lineage(seen[0].node), _ROW_LEVELS) if seen else ():
        if tree.length(row) > _MAX_ROW or tree.contains(row, or_root(anchor_of(extractor))):
            return
        alike = (n for n in tree.children(tree.parents[row]) if tree.tags[n] == tree.tags[row])
        rows = [n for n in alike if page.prices_in(n) and not is_teaser(page, n)]
        is_offered = all(_is_offer(page, n) for n in rows)
        if len(rows) > 1 and is_offered and not is_quantity_table(page, seen[0]):
            yield "rows", rows[0], rows
            return


def _is_offer(page: Page, row: int) -> bool:
    tree = page.tree
    is_buyable = tree.count(row, page.buy_buttons) or tree.count(row, tree.by_tag["input"])
    has_stock = not _STOCK.isdisjoint(page.concepts_between(*tree.span(row)))
    is_tabled = tree.tags[row] == "tr" and not tree.count(row, tree.by_tag["th"])
    return tree.length(row) <= _MAX_ROW and bool(is_buyable or has_stock or is_tabled)


def _is_about_the_product(extractor: Extractor, group: _Group) -> bool:
    page, tree = extractor.page, extractor.tree
    kind, node, choices = group
    run = tree.first_runs[node]
    if len(choices) < 2 or not _is_by_the_offer(extractor, node):
        return False
    names = " ".join(tree.get(node, name) for name in ("name", "id", "class", "aria-label"))
    if _is_in_the_buying_form(extractor, node):
        names = names.lower().replace("categor", "")  # In the form that buys, it is an option's.
    if in_other_card(extractor, node) or _NO_VARIANTS.search(names):
        return False
    start = tree.run_starts[max(run - 1, 0)]
    label = (
        page.concepts_between(start, tree.run_starts[run])
        if tree.run_starts[run] - start < _MAX_SWATCH
        else []
    )
    is_labelled_otherwise = (
        kind != "rows" and run - 1 not in page.price_runs and _OTHER_CHOICES & {*label}
    )
    said = [page.concepts_between(*tree.span(choice)) for choice in choices]
    texts = [tree.text_of(choice) for choice in choices]
    return not (
        is_labelled_otherwise
        or 2 * sum(bool({*concepts} & _OTHER_CHOICES - {"quantity"}) for concepts in said)
        >= len(said)
        or (texts[:2] == ["1", "2"] and "variant" not in page.region(node))
        or 2 * sum(text in _COUNTRIES for text in texts) > len(texts)
    )


def _read(extractor: Extractor, group: _Group) -> Listing:
    page, (kind, node, choices) = extractor.page, group
    election = extractor.elect(PRICE)
    is_a_floor = any(starts_range(page, found) for found in election.shown_prices())
    read = [_choice(page, choice, kind) for choice in choices]
    amounts = [variant.price for variant, _ in read if variant.price]
    paid, is_unclear = election.value, False
    if paid and 0 < len(amounts) < len(read) and paid not in amounts and kind != "rows":
        # Small amounts on only some options are surcharges. Larger ones may be either.
        is_unclear = 2 * max(amounts) >= paid
        read = [(replace(v, price=None), None if is_unclear else v.price) for v, _ in read]
    chosen = [
        extra for choice, (_, extra) in zip(choices, read, strict=True) if is_marked(page, choice)
    ]
    base = election.value and election.value - (chosen[0] or 0 if len(chosen) == 1 else 0)
    for shown in election.shown_prices()[:1] if kind == "rows" else ():
        # Each row's price stands where the elected one does in its own.
        own = next((page.prices_in(row) for row in choices if shown in page.prices_in(row)), [])
        for row, (variant, _) in zip(choices, read, strict=True):
            if len(prices := page.prices_in(row)) == len(own):
                variant.price = prices[own.index(shown)].amount.value
    is_priced = any(variant.price for variant, _ in read)
    is_offered = main_button(extractor) != NOWHERE or any(v.availability for v, _ in read)
    for variant, extra in read:
        if (
            base
            and not variant.price
            and (extra is not None or not (is_a_floor or is_priced or is_unclear))
        ):
            variant.price = base + (extra or 0)
        variant.availability = variant.availability or ("InStock" if is_offered else None)
    variants = [
        variant for variant, _ in read if variant.name and not _is_prompt(page, variant.name)
    ]
    has_prices = is_priced or any(extra for _, extra in read)
    return Listing("controls", variants, node, [kind, *indicators(priced=has_prices)])


def _is_prompt(page: Page, name: str) -> bool:
    return not squash(name) or "choose" in page.lexicon.qualifiers.concepts(name)


def _choice(page: Page, node: int, kind: str) -> tuple[Variant, Decimal | None]:
    """With its surcharge, if it states one."""
    tree = page.tree
    start, stop = tree.span(node)
    prices, variant, extra = page.prices_in(node), Variant(id=tree.get(node, "value") or None), None
    cuts = [(s, e) for s, e, concepts in page.hits_between(start, stop) if _STOCK & {*concepts}]
    for found in prices:
        amount = found.amount
        sign = tree.text[max(amount.start - 2, start) : amount.start]
        if "+" in sign or "＋" in sign or sign[-1:] in ("-", "−"):
            extra = amount.value if sign[-1:] not in ("-", "−") else -amount.value
        elif is_struck(page, found):
            variant.regular_price = amount.value
        elif is_plain(page, found) or len(prices) == 1:
            variant.price = variant.price or amount.value
        cuts.append((amount.start, amount.stop))
    is_off = page.is_disabled(node) or "gone" in page.hints(node)
    if kind == "radio" and tree.tags[node - 1] == "input":
        is_off = is_off or page.is_disabled(node - 1)
    variant.availability = "OutOfStock" if is_off else stock_in(page, tree.between(start, stop))
    if kind == "rows":
        runs = range(tree.first_runs[node], tree.last_runs[node])
        worded = (r for r in runs if not any(tree.run_at(s) == r for s, _ in cuts))
        variant.name = next((tree.runs[run] for run in worded), None)
    else:
        text = tree.between(start, min([stop, *(s for s, _ in cuts if s > start)]))
        named = (node, *tree.inside(node, tree.by_tag["input"])[:1])
        titles = (
            tree.get(n, name) for n in named for name in ("title", "aria-label", "data-value")
        )
        shown = _UNFINISHED.sub("", text) or next(filter(None, titles), "")
        variant.name = tidy(_LEFT_OVER.sub("", shown))[:_MAX_CHOICE]
    variant.url = page.link(tree.get(node, "href"))
    return variant, extra
