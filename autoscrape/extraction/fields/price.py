"""The main product's price, and the regular price beside it."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from decimal import Decimal
from typing import NamedTuple

from autoscrape.extraction import urls
from autoscrape.extraction.amounts import find_amounts, parse_amount
from autoscrape.extraction.fields.name import anchor_of, is_about
from autoscrape.extraction.fields.surroundings import (
    adds_tax,
    is_conditional,
    is_disowned,
    is_net,
    is_struck,
    surroundings,
)
from autoscrape.extraction.markup import Claim, stated
from autoscrape.extraction.page import Page, Price, remembered
from autoscrape.extraction.repeats import card_around, shape_of
from autoscrape.extraction.signals import nearest, offset, scale, share, true
from autoscrape.extraction.tree import NOWHERE
from autoscrape.extraction.voters import block_vote, claim_vote, own_votes, position
from autoscrape.extraction.voting import Candidate, Reading, Vote, contest

_PRICE_KEYS = (
    "price", "lowprice", "highprice", "product:price:amount", "og:price:amount",
    "product:sale_price:amount", "product:original_price:amount", "og:price:standard_amount",
)  # fmt: skip
_MAX_SEEN = 14
_MAX_CLAIMED = 12


class _Offer(NamedTuple):
    value: Decimal
    claim: Claim
    signals: list[str]


@contest
def price(reading: Reading) -> list[Candidate]:
    page, tree, anchor = reading.page, reading.tree, anchor_of(reading)
    seen, offers = _nearest_prices(reading), _offers(reading)
    agreement = _agreement(reading)
    counts = Counter(other.amount.value for other in page.prices)
    shapes = Counter(_template(page, other) for other in seen)
    outside_cards = [p for p in seen if not _in_other_card(reading, p.node)]
    shown = [p for p in outside_cards if not page.styles.look(p.node).hidden]
    largest = max((page.styles.look(p.node).size for p in shown[:8]), default=0)
    buttons = [tree.first_runs[node] for node in page.buy_buttons]
    button = main_button(reading)
    anchor_run = tree.first_runs[max(anchor, 0)]
    following = sorted(p.order for p in shown if p.run >= anchor_run and not is_struck(page, p))
    unavailable = _says_sold_out(page, anchor_run)

    unconditional = [p for p in shown[:6] if not (is_conditional(page, p) or is_disowned(page, p))]

    disowned = {p.amount.value for p in outside_cards if is_disowned(page, p)}
    net = {p.amount.value for p in outside_cards if is_net(page, p)}

    candidates = []
    for rank, found in enumerate(seen):
        value = found.amount.value
        place = [
            *position(page, found.node, anchor),
            *position(page, found.node, button, "main button"),
            *offset("buy", nearest(buttons, found.run)),
            *scale("nearness rank", rank),
            *scale("repeated", counts[value] - 1),
            *scale("like others", shapes[_template(page, found)] - 1),
            *true(
                largest=page.styles.look(found.node).size >= largest,
                past_related=_lies_between(page.mentions["related"], anchor_run, found.run),
                past_sold_out=unavailable,
                disowned_somewhere=value in disowned,
                net_somewhere=value in net,
                conditional=is_conditional(page, found)
                and any(abs(p.run - found.run) < 6 for p in unconditional),
                recommended=found not in outside_cards,
                in_name=tree.contains(anchor, found.node) and anchor != NOWHERE,
                only_value=all(p.amount.value == value for p in outside_cards),
            ),
            *_as_variant(page, found, seen),
        ]
        if found.order in following:
            place += scale("rank after name", following.index(found.order))
        votes = [
            *own_votes(reading, found.node),
            *surroundings(page, found),
            (NOWHERE, "position", place),
            (NOWHERE, "agreement", _backing(page, found, agreement, offers)),
            block_vote(reading, "shop", found.node, anchor),
        ]
        candidates.append(Candidate(value, value, found.node, votes, found))
    for offer in offers:
        signals = [
            *offer.signals,
            *_visibility(page, offer, shown, counts),
            *true(sold_out=unavailable),
        ]
        votes = [
            claim_vote(offer.claim, *signals),
            (NOWHERE, "unseen agreement", agreement[offer.value]),
        ]
        candidates.append(Candidate(offer.value, offer.value, NOWHERE, votes, offer.claim))
    return candidates


@contest
def regular_price(reading: Reading) -> list[Candidate]:
    """The higher amounts that stood for the price, now judged from where the price is."""
    page, election = reading.page, reading.elect(price)
    if election.winner is None:
        return []
    paid = election.value
    places = [c.origin for c in election.ranking if c.key == paid and c.node != NOWHERE][:3]
    values = {candidate.value for candidate in election.candidates}
    candidates = []
    for rival in election.candidates:
        if not paid < rival.value <= 20 * paid:
            continue
        relation = [
            *share("price ratio", float(paid / rival.value)),
            *share("rival", election.shares[rival.key] * 10),
            *true(saving_shown=rival.value - paid in values),
            *true(percent_shown=_percent_shown(page, places, paid / rival.value)),
        ]
        votes: list[Vote] = [vote for vote in rival.votes if vote[1] != "position"]
        if rival.node != NOWHERE and places:
            beside = min(places, key=lambda place: abs(place.run - rival.origin.run))
            relation += position(page, rival.node, beside.node, "price")
            relation += scale("amounts from price", abs(beside.order - rival.origin.order) - 1)
            relation += true(
                unmarked=not is_disowned(page, rival.origin)
                and not {"saving_shown", "percent_shown"} & set(relation),
                variant=any(
                    "variant" in s for vote in rival.votes if vote[1] == "position" for s in vote[2]
                ),
                like_price=_template(page, beside) == _template(page, rival.origin),
                smaller=page.styles.look(rival.node).size < page.styles.look(beside.node).size,
            )
        candidates.append(rival._replace(votes=[*votes, (NOWHERE, "position", relation)]))
    return candidates


def _percent_shown(page: Page, places: list[Price], ratio: Decimal) -> bool:
    percent = 100 - 100 * ratio
    around = "".join(
        page.tree.between(max(p.amount.start - 100, 0), p.amount.stop + 100) for p in places
    )
    return any(f"{n}%" in around.replace(" ", "") for n in (int(percent), round(percent)))


@remembered
def main_button(reading: Reading) -> int:
    """The buy button that is closest to the name and on no other product's card."""
    page, anchor = reading.page, anchor_of(reading)
    buttons = [node for node in page.buy_buttons[:200] if not _in_other_card(reading, node)]
    return min(buttons, key=lambda node: _remoteness(page, node, anchor), default=NOWHERE)


def _in_other_card(reading: Reading, node: int) -> bool:
    return reading.blocks("shop").other_card(node, anchor_of(reading)) is not None


def _remoteness(page: Page, node: int, anchor: int) -> tuple[int, int]:
    tree, anchor = page.tree, max(anchor, 0)
    runs = tree.first_runs[node] - tree.first_runs[anchor]
    return -tree.common_ancestor(anchor, node), runs if runs >= 0 else -3 * runs


def _nearest_prices(reading: Reading) -> list[Price]:
    """Only the likeliest amounts get the costly signals. Cards' come last, but are not barred."""
    page, anchor, button = reading.page, anchor_of(reading), main_button(reading)
    cards = {p.order for p in page.prices if _in_other_card(reading, p.node)}
    ranked = sorted(
        page.prices, key=lambda p: (p.order in cards, _remoteness(page, p.node, anchor))
    )
    chosen = ranked[: min(_MAX_SEEN, len(ranked) - len(cards) + 2)]
    rest, claimed = ranked[len(chosen) :], {offer.value for offer in _offers(reading)[:3]}
    chosen += [p for p in rest if p.amount.value in claimed][:3]
    if button != NOWHERE:
        run = page.tree.first_runs[button]
        chosen += [p for p in rest if -25 < p.run - run < 5 and p not in chosen][-4:]
    return chosen


def _template(page: Page, found: Price) -> tuple[int, str]:
    return shape_of(page, found.node), page.tree.classes[found.node]


def _as_variant(page: Page, found: Price, seen: list[Price]) -> list[str]:
    """Among prices in one template: the selected one, else the lowest."""
    tree, template = page.tree, _template(page, found)
    values = {p.amount.value for p in seen if _template(page, p) == template}
    if len(values) < 2 or card_around(page, found.node):
        return []
    chosen = {
        p.order for p in seen if _template(page, p) == template and _is_selected(page, p.node)
    }
    if found.order in chosen:
        return ["selected variant"]
    if chosen:
        return ["unselected variant"]
    in_choice = tree.tags[found.node] in ("option", "label") or "variant" in page.region(found.node)
    kind = "variant" if in_choice else "of its kind"
    return [f"lowest {kind}" if found.amount.value == min(values) else f"higher {kind}"]


@remembered
def _is_selected(page: Page, node: int) -> bool:
    tree, wanted = page.tree, _url_choices(page)
    for holder, _ in zip(tree.lineage(node), range(3), strict=False):
        if len({price.amount.value for price in page.prices_in(holder)[:6]}) > 1:
            break
        for control in (holder, *tree.inside(holder, tree.by_tag["input"])[:2]):
            attributes = tree.elements[control].attrib
            if (
                "selected" in attributes
                or "checked" in attributes
                or attributes.get("value") in wanted
            ):
                return True
            if "true" in (attributes.get("aria-checked"), attributes.get("aria-selected")):
                return True
        if not {".selected", ".active", ".checked"}.isdisjoint(page.names(holder)):
            return True
    return False


@remembered
def _url_choices(page: Page) -> frozenset[str]:
    return frozenset(value for value in urls.query_of(page.url).values() if len(value) > 1)


def _lies_between(runs: list[int], start: int, stop: int) -> bool:
    return bisect_left(runs, stop) > bisect_left(runs, start)


def _says_sold_out(page: Page, anchor_run: int) -> bool:
    runs = [run for run in page.mentions["sold_out"] if -5 < run - anchor_run < 25]
    return any(not page.styles.look(page.tree.run_nodes[run]).hidden for run in runs)


def variant_signals(page: Page, claims: list[Claim]) -> list[list[str]]:
    """For each claim, whether it is of the variant that the URL selects."""
    wanted = _url_choices(page)
    if not wanted:
        return [[] for _ in claims]
    chosen = [
        not wanted.isdisjoint(
            [*urls.query_of(stated(c, "url") or stated(c, "@id")).values(), stated(c, "sku")]
        )
        for c in claims
    ]
    if all(chosen) or not any(chosen):
        return [[] for _ in claims]
    return [["selected" if is_chosen else "unselected"] for is_chosen in chosen]


@remembered
def _offers(reading: Reading) -> list[_Offer]:
    """The prices in markup and in script state, each value once for a key."""
    page = reading.page
    currency = page.markup.first("pricecurrency", "product:price:currency", "og:price:currency")
    claims = [*page.markup.find(*_PRICE_KEYS), *page.state.find("price")]
    variants = variant_signals(page, claims)
    shown = {found.amount.value for found in page.prices}
    offers: dict[tuple[Decimal, str, str], _Offer] = {}
    for claim, variant in sorted(
        zip(claims, variants, strict=True), key=lambda p: p[1] != ["selected"]
    ):
        value = (
            parse_amount(claim.value, currency or page.domain_currency)
            if len(claim.value) < 30
            else None
        )
        if not value:
            continue
        if claim.source == "state" and value not in shown and value / 100 in shown:
            value /= 100
        list_price = (
            stated(claim, "priceType").lower().endswith(("listprice", "strikethroughprice", "msrp"))
        )
        signals = [is_about(reading, claim.subject), *variant, *true(list_price=list_price)]
        # State repeats a value under many keys, which is no more evidence than one.
        key = "" if claim.source == "state" else claim.key
        offers.setdefault((value, claim.source, key), _Offer(value, claim, signals))
    by_source = defaultdict(list)
    for offer in offers.values():
        by_source[offer.claim.source].append(offer)
    for source, group in by_source.items():
        values = {offer.value for offer in group}
        for rank, offer in enumerate(group):
            offer.signals.extend(
                scale(f"{source} rank", rank) + scale(f"{source} values", len(values) - 1)
            )
            offer.signals.extend(true(lowest=len(values) > 1 and offer.value == min(values)))
    return [offer for group in by_source.values() for offer in group[:_MAX_CLAIMED]]


def _agreement(reading: Reading) -> dict[Decimal, list[str]]:
    """For each amount, the sources that state it."""
    page = reading.page
    backers: dict[Decimal, dict[str, None]] = defaultdict(dict)
    for value, claim, signals in _offers(reading):
        if claim.source == "state":
            found = [
                "state",
                '"' + claim.key.lower().replace("_", ""),
                *(s for s in signals if "rank=" in s),
            ]
        elif claim.aside or "other subject" in signals:
            found = ["markup of another"]
        else:
            found = ["markup", claim.source, claim.key]
            found += [s for s in signals if s in ("selected", "unselected", "lowest", "list_price")]
        backers[value].update(dict.fromkeys(found))
    summary = f"{page.title}\n{page.markup.first('description', 'og:description')[:300]}"
    for amount in find_amounts(summary):
        if amount.sign:
            backers[amount.value]["summary"] = None
    return {value: list(signals) for value, signals in backers.items()}


def _backing(
    page: Page, found: Price, agreement: dict[Decimal, list[str]], offers: list[_Offer]
) -> list[str]:
    """Markup that names the old or the net price backs the amount that is paid instead."""
    value = found.amount.value
    if value in agreement:
        return ["disowned"] if is_disowned(page, found) else agreement[value]
    claimed = [
        offer.value for offer in offers if offer.claim.source != "state" and not offer.claim.aside
    ]
    beside = page.prices[max(found.order - 1, 0) : found.order + 2]
    if any(
        p.amount.value in claimed and abs(p.run - found.run) < 8 and is_disowned(page, p)
        for p in beside
    ):
        return ["partner of markup"]
    if any(adds_tax(net, value) for net in claimed[:2]):
        return ["after tax"]
    return true(against_markup=claimed, against_state=len(offers) > len(claimed))


def _visibility(
    page: Page, offer: _Offer, shown: list[Price], counts: Counter[Decimal]
) -> list[str]:
    """Markup is trusted where the visitor sees the same, or sees no price at all."""
    places = [found for found in shown if found.amount.value == offer.value]
    if places:
        seen = "seen disowned" if all(is_disowned(page, found) for found in places) else "seen"
    elif any(adds_tax(offer.value, found.amount.value) for found in shown[:3]):
        seen = "before tax"
    elif counts[offer.value]:
        seen = "seen elsewhere"
    else:
        seen = "others seen" if shown else "nothing seen"
    return [seen, f"{'state' if offer.claim.source == 'state' else 'markup'} {seen}"]
