"""What the words and amounts around a price say about it, on any kind of page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.signals.price_boxes import PERCENT, box_of, box_vote, concepts_by
from autoscrape.extraction.signals.priors import CONDITIONS
from autoscrape.extraction.text.normalising import tidy
from autoscrape.extraction.text.vocabulary import any_of, terms
from autoscrape.extraction.voting.election import Vote
from autoscrape.extraction.voting.signals import indicators, scale, words
from autoscrape.extraction.voting.voters import look_vote, said

_REACH = 45  # characters
_PARTNER_REACH = 70
_MAX_LINE = 300
_MAX_COLUMNS = 12
_RANGE_GAP = 10
_ATTACHED_LENGTH = 20
_SAVING_REACH = 14
_MOST_WITH_TAX = Decimal("1.28")
_HANDED_ON = ("says regular", "says sale", "says member")
_PLUS = re.compile(r"[+＋]\Z|(?<!\d)[+＋][\s\x1f]*$")  # "10+" is a quantity.
_STEPPER = re.compile(r"[-−–][\s\x1f\d]*[+＋][\s\x1f]*$")
_FAR_APART = 3  # times
_ROUNDED_FROM = 500  # whole amounts above it are of currencies without cents
_TAX_RATES = (5, 5.5, 6, 7, 7.7, 8, 8.1, 9, 10, 12, 13, *range(15, 26), 25.5, 27)
_RANGE_MARKS = terms("values", "range marks")
_CONDITIONS = frozenset(
    [f"says {concept}" for concept in f"{CONDITIONS} extra".split()]
    + [f"opens with {concept}" for concept in ("member", "subscription", "extra", "coupon")]
    + [
        "opens with multibuy",
        "ends with multibuy",
        "ends with member",
        "member",
        "subscription",
        "extra",
        "checkbox",
    ]
)
_CALLED_OTHERWISE = frozenset(
    [
        f"before says {c}"
        for c in "save shipping free_shipping instalment threshold extra sku".split()
    ]
    + [f"after says {c}" for c in "save instalment threshold".split()]
)
_PER_MEASURE = re.compile(rf"\*?\s?/\s?[\d.,]*\s?{any_of('values', 'measures')}(?!\w)", re.I)
_OPENING, _CLOSING = "(（[【", ")）]】"


@memoized
def surroundings(page: Page, price: Price) -> list[Vote]:
    tree, amount = page.tree, price.amount
    text = tree.text
    line_start = text.rfind("\n", max(amount.start - _MAX_LINE, 0), amount.start) + 1
    line_stop = text.find("\n", amount.stop, amount.stop + _MAX_LINE)
    line = line_stop - line_start if line_start and line_stop > 0 else _MAX_LINE
    own = [
        "stands",
        amount.shape,
        "signed" if amount.sign else "bare",
        f"digits {min(amount.value.adjusted(), 5)} {amount.shape}",
        *indicators(
            ends_range=ends_range(page, price),
            starts_range=starts_range(page, price),
            signed_number=text[amount.start - 1] in "-−+" and text[amount.start - 2].isspace(),
            surcharge=is_surcharge(page, price),
            round=amount.shape == "whole" and amount.value % 5 == 0,
        ),
        *scale("line", (line - amount.stop + amount.start) // 8),
    ]
    wording = [*_wording(page, price), *_labels_of_its_net(page, price)]
    labels = {f"{vote.relation} {signal}" for vote in wording for signal in vote.signals}
    own += indicators(called_otherwise=not _CALLED_OTHERWISE.isdisjoint(labels))
    return [
        Vote(price.node, "amount", own),
        look_vote(page, price.node),
        *wording,
        *_partners(page, price),
        box_vote(page, price),
    ]


def is_surcharge(page: Page, price: Price) -> bool:
    """A plus sign stands before it. One that follows a minus belongs to a quantity's buttons."""
    box, start = box_of(page, price), price.amount.start
    before = page.tree.text[page.tree.span(box)[0] if box != NOWHERE else max(start - 4, 0) : start]
    return bool(_PLUS.search(before[-20:])) and not _STEPPER.search(before[-20:])


def _labels_of_its_net(page: Page, price: Price) -> Iterator[Vote]:
    """In "list price 800 (880 with tax)", the label holds for both amounts."""
    net = page.prices[price.order - 1]
    if price.order and net.amount.value < price.amount.value and _differ_by_tax(page, net, price):
        said_of_net = _labels(page, net)
        yield Vote(net.node, "before", [s for s in _HANDED_ON if s in said_of_net])


def starts_range(page: Page, price: Price) -> bool:
    return price.order + 1 < len(page.prices) and ends_range(page, page.prices[price.order + 1])


def ends_range(page: Page, price: Price) -> bool:
    previous, amount = page.prices[price.order - 1].amount, price.amount
    is_close = previous.value < amount.value and 0 < amount.start - previous.stop < _RANGE_GAP
    return is_close and tidy(page.tree.text[previous.stop : amount.start]) in _RANGE_MARKS


@memoized
def _wording(page: Page, price: Price) -> list[Vote]:
    return [*_read_wording(page, price)]


def _read_wording(page: Page, price: Price) -> Iterator[Vote]:
    """The words on the price's own line, and the lines above and below, up to other prices."""
    tree, prices, start, stop = page.tree, page.prices, price.amount.start, price.amount.stop
    text = tree.text
    floor = prices[price.order - 1].amount.stop if price.order else 0
    ceiling = prices[price.order + 1].amount.start if price.order + 1 < len(prices) else len(text)
    left, right = max(floor, start - _REACH), min(ceiling, stop + _REACH)

    line_start = text.rfind("\n", left, start) + 1 or left
    if line_start == floor and price.order:
        line_start = _boundary(page, prices[price.order - 1], price)
    if (head := _column_head(page, price)) != NOWHERE:
        yield Vote(head, "above", said(page, *tree.span(head)))
    if before := text[line_start:start].strip():
        signals = _concepts(page, line_start, start) + words(before)[-2:] + _mark(before[-1])
        yield Vote(tree.run_nodes[tree.run_at(line_start)], "before", signals)
    elif line_start > left + 1 and head == NOWHERE:
        above = text.rfind("\n", left, line_start - 1) + 1
        if above:
            yield Vote(tree.run_nodes[tree.run_at(above)], "above", said(page, above, line_start))

    line_stop = text.find("\n", stop, right)
    if line_stop < 0:
        line_stop = (
            _boundary(page, price, prices[price.order + 1])
            if right == ceiling < len(text)
            else right
        )
    if after := text[stop:line_stop].strip():
        signals = _concepts(page, stop, line_stop) + words(after)[:2] + _mark(after[0])
        if "says points" in signals and after.lstrip("\x1f (（")[:1].isdigit():
            signals.remove("says points")  # they have a number of their own
        if "says unit" not in signals and _PER_MEASURE.match(after):
            signals.append("says unit")
        # Words in a box of their own may only happen to share the line.
        voter = tree.run_nodes[tree.run_at(min(stop + 1, line_stop - 1))]
        attached = len(after) < _ATTACHED_LENGTH or (voter == price.node and not after[0].isupper())
        yield Vote(voter, "after" if attached else "beside", signals)
    elif line_stop + 1 < right:
        below = _concepts(page, line_stop, max(text.find("\n", line_stop + 1, right), 0) or right)
        yield Vote(tree.run_nodes[tree.run_at(line_stop + 1)], "below", below)


def _column_head(page: Page, price: Price) -> int:
    """Return the cell above the price's, where the row above is one of labels."""
    tree = page.tree
    if (cell := tree.enclosing(price.node, "td")) == NOWHERE:
        return NOWHERE
    row, table = tree.parents[cell], or_root(tree.enclosing(cell, "table"))
    first = next(iter(tree.inside(table, tree.by_tag["tr"])), row)
    heads, cells = ([*islice(tree.children(node), _MAX_COLUMNS)] for node in (first, row))
    is_heading = first != row and all(tree.tags[head] == "th" for head in heads)
    return dict(zip(cells, heads, strict=False)).get(cell, NOWHERE) if is_heading else NOWHERE


def _boundary(page: Page, first: Price, second: Price) -> int:
    """Where the words between two prices on one line pass from the first to the second."""
    start, stop = first.amount.stop, second.amount.start
    own, others = box_of(page, first), box_of(page, second)
    if own != NOWHERE and start < page.tree.span(own)[1] - 1 <= stop:
        return min(page.tree.span(own)[1], stop)
    between = page.tree.text[start:stop]
    if others != NOWHERE and start <= page.tree.span(others)[0] < stop:
        return page.tree.span(others)[0]
    closing = max(map(between.rfind, _CLOSING))
    if closing >= 0:
        return start + closing + 1
    opening = max(map(between.rfind, _OPENING + "|,;"))
    if opening >= 0:
        return start + opening
    # Words that touch the first price, as in `$5/kg` or `980円税込 1,200円`, are its own.
    glued = between[:1] == "/" or between[:2] == " /"
    return stop if glued else start


def _concepts(page: Page, start: int, stop: int) -> list[str]:
    return ["says " + concept for concept in concepts_by(page, start, stop)]


def _mark(character: str) -> list[str]:
    return [] if character.isalnum() else ["mark " + character]


def _partners(page: Page, price: Price) -> Iterator[Vote]:
    """Nearby amounts: a higher one struck through, a net one, or two whose difference it is."""
    amount, prices = price.amount, page.prices
    nearby = [
        other
        for other in prices[max(price.order - 2, 0) : price.order + 3]
        if other is not price and abs(other.amount.start - amount.start) < _PARTNER_REACH
    ]
    values = {other.amount.value for other in nearby}
    around = page.tree.text[max(amount.start - _PARTNER_REACH, 0) : amount.stop + _PARTNER_REACH]
    percents = [int(percent) for percent in PERCENT.findall(around)] if "%" in around else []
    for other in nearby:
        if other.amount.value == amount.value:
            continue
        low, high = sorted((amount.value, other.amount.value))
        side = "lower" if other.amount.value < amount.value else "higher"
        signals = []
        if abs(other.order - price.order) == 1:
            is_next = page.tree.text[other.amount.stop : amount.start] == " "
            signals += [side, f"{side} {'before' if other.order < price.order else 'after'}"]
            signals.append(f"{side} by {'little' if high < _FAR_APART * low else 'far'}")
            if is_struck(page, other):
                signals.append(f"{side} struck")
            elif _differ_by_tax(page, *((other, price) if side == "lower" else (price, other))):
                signals.append("net" if side == "lower" else "gross")
            elif side == "higher" and is_next and not adds_tax(low, high):
                signals.append("higher right before")  # A style that we lack may strike it.
        if is_a_saving(page, price) or is_a_saving(page, other):
            yield Vote(other.node, "partner", signals[:2])
            continue
        explained = any(abs(100 - 100 * low / high - percent) < 1 for percent in percents)
        if explained or (high - low in values and 2 * low > high):
            signals.append("before discount" if side == "lower" else "after discount")
        yield Vote(other.node, "partner", signals)
    paid = {other.amount.value for other in nearby if not is_a_saving(page, other)}
    if any(value + amount.value in values and value > amount.value for value in paid):
        yield Vote(NOWHERE, "partner", ["difference"])


@memoized
def is_a_saving(page: Page, price: Price) -> bool:
    start = price.amount.start
    floor = max(
        start - _SAVING_REACH, page.prices[price.order - 1].amount.stop if price.order else 0
    )
    return "says save" in _concepts(
        page, max(page.tree.text.rfind("\n", floor, start), floor), start
    )


def is_struck(page: Page, price: Price) -> bool:
    return page.styles.look(price.node).struck or "old" in page.hints(price.node)


@memoized
def _said_of(page: Page, price: Price) -> set[str]:
    closest = ("before", "after", "partner", "box")
    return set().union(
        *(vote.signals for vote in surroundings(page, price) if vote.relation in closest)
    )


def is_conditional(page: Page, price: Price) -> bool:
    """Whether its own words make it a price for members, a month or a unit, or no price at all."""
    return not _CONDITIONS.isdisjoint(_said_of(page, price)) or is_surcharge(page, price)


def is_plain(page: Page, price: Price) -> bool:
    """Whether nothing speaks against its being the price."""
    is_a_fee = not {"opens with shipping", "opens with save"}.isdisjoint(_said_of(page, price))
    return not (is_a_fee or is_conditional(page, price) or is_disowned(page, price))


def is_by_measure(page: Page, price: Price) -> bool:
    return "says unit" in _said_of(page, price) and not is_struck(page, price)


def is_second_hand(page: Page, price: Price) -> bool:
    return "says used" in _labels(page, price)


def is_net(page: Page, price: Price) -> bool:
    """Whether the amount is net of tax, with the gross one beside it."""
    said_of_it = _said_of(page, price)
    return "gross" in said_of_it or {"says tax_out", "higher"} <= said_of_it


def is_old(page: Page, price: Price) -> bool:
    said_of_it = _said_of(page, price)
    is_regular = not {"says regular", "opens with regular"}.isdisjoint(said_of_it)
    is_called_old = is_regular and "lower" in said_of_it and "says sale" not in said_of_it
    return is_called_old or is_struck(page, price)


def is_regular_alone(page: Page, price: Price) -> bool:
    """Themes call a price regular even where no sale price follows."""
    said_of_it = _said_of(page, price)
    is_alone = said_of_it.isdisjoint({"lower", "higher by little"})
    return "says regular" in said_of_it and is_alone and not is_struck(page, price)


def is_disowned(page: Page, price: Price) -> bool:
    """Whether the page says that a buyer pays another amount: this one is old, or net of tax."""
    return is_old(page, price) or is_net(page, price)


def adds_tax(low: Decimal, high: Decimal) -> bool:
    net, gross = float(low), float(high)
    rounding = 1.0 if gross > _ROUNDED_FROM and gross.is_integer() else 0.011
    return net < gross < (1.01 + _TAX_RATES[-1] / 100) * net and any(
        abs(net * (1 + rate / 100) - gross) < rounding for rate in _TAX_RATES
    )


@memoized
def _labels(page: Page, price: Price) -> set[str]:
    """Return what is said on the amount's line, on the line above and in its box."""
    votes = (vote for vote in _wording(page, price) if vote.relation != "below")
    boxed = (re.sub("^(opens|ends) with", "says", s) for s in box_vote(page, price).signals)
    return {*boxed, *(signal for vote in votes for signal in vote.signals)}


@memoized
def _differ_by_tax(page: Page, lower: Price, higher: Price) -> bool:
    """A sale of a sixth looks like a tax of a fifth, so the labels must tell the two apart."""
    low, high = lower.amount.value, higher.amount.value
    if (
        high > _MOST_WITH_TAX * low
        or abs(lower.amount.start - higher.amount.start) > _PARTNER_REACH
    ):
        return False
    of_lower, of_higher = _labels(page, lower), _labels(page, higher)
    is_net = "says tax_out" in of_lower and (
        "says tax_out" not in of_higher or "says tax_in" in of_higher
    )
    is_gross = "says tax_in" in of_higher and "says tax_in" not in of_lower
    if is_struck(page, lower) != is_struck(page, higher):
        return False
    if "says regular" in of_higher - of_lower:
        return False
    return (is_net and is_gross) or ((is_net or is_gross) and adds_tax(low, high))
