"""The main product's price."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter

from autoscrape.extraction.fields.name import anchor_of
from autoscrape.extraction.fields.offers import (
    backers_by_amount,
    backing,
    claimed_offers,
    visibility,
)
from autoscrape.extraction.fields.surroundings import (
    is_conditional,
    is_disowned,
    is_net,
    is_struck,
    surroundings,
)
from autoscrape.extraction.fields.variants import as_variant, template_of
from autoscrape.extraction.memory import remembered
from autoscrape.extraction.page import Page, Price
from autoscrape.extraction.signals import nearest, offset, scale, true
from autoscrape.extraction.tree import NOWHERE
from autoscrape.extraction.voters import block_vote, claim_vote, own_votes, position
from autoscrape.extraction.voting import Candidate, Reading, contest

_MAX_SEEN = 14


@contest
def price(reading: Reading) -> list[Candidate]:
    page, tree, anchor = reading.page, reading.tree, anchor_of(reading)
    seen, offers = _nearest_prices(reading), claimed_offers(reading)
    agreement = backers_by_amount(reading)
    counts = Counter(other.amount.value for other in page.prices)
    shapes = Counter(template_of(page, other) for other in seen)
    outside_cards = [p for p in seen if not _in_other_card(reading, p.node)]
    shown = [p for p in outside_cards if not page.styles.look(p.node).hidden]
    largest = max((page.styles.look(p.node).size for p in shown[:8]), default=0)
    buttons = [tree.first_runs[node] for node in page.buy_buttons]
    button = main_button(reading)
    anchor_run = tree.first_runs[max(anchor, 0)]
    following = sorted(p.order for p in shown if p.run >= anchor_run and not is_struck(page, p))
    unavailable = _says_sold_out(page, anchor_run)

    unconditional = [
        p
        for p in (shown or outside_cards)[:6]
        if not (is_conditional(page, p) or is_disowned(page, p))
    ]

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
            *scale("like others", shapes[template_of(page, found)] - 1),
            *true(
                largest=page.styles.look(found.node).size >= largest,
                past_related=_lies_between(page.mentions["related"], anchor_run, found.run),
                past_sold_out=unavailable,
                disowned_somewhere=value in disowned,
                net_somewhere=value in net,
                conditional=is_conditional(page, found)
                and any(abs(p.run - found.run) < 12 for p in unconditional),
                recommended=found not in outside_cards,
                in_name=tree.contains(anchor, found.node) and anchor != NOWHERE,
                only_value=all(p.amount.value == value for p in outside_cards),
            ),
            *as_variant(page, found, seen),
        ]
        if found.order in following:
            place += scale("rank after name", following.index(found.order))
        votes = [
            *own_votes(reading, found.node),
            *surroundings(page, found),
            (NOWHERE, "position", place),
            (NOWHERE, "agreement", backing(page, found, agreement, offers)),
            block_vote(reading, "shop", found.node, anchor),
        ]
        candidates.append(Candidate(value, value, found.node, votes, found))
    for offer in offers:
        signals = [
            *offer.signals,
            *visibility(page, offer, shown, counts),
            *true(sold_out=unavailable),
        ]
        votes = [
            claim_vote(offer.claim, *signals),
            (NOWHERE, "unseen agreement", agreement[offer.value]),
        ]
        candidates.append(Candidate(offer.value, offer.value, NOWHERE, votes, offer.claim))
    return candidates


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
    other_card = reading.blocks("shop").other_card
    cards = {p.order for p in page.prices if other_card(p.node, anchor)}
    ranked = sorted(
        page.prices,
        key=lambda p: (
            (1, abs(p.node - anchor)) if p.order in cards else _remoteness(page, p.node, anchor)
        ),
    )
    chosen = ranked[: min(_MAX_SEEN, len(ranked) - len(cards) + 2)]
    rest, claimed = ranked[len(chosen) :], {offer.value for offer in claimed_offers(reading)[:3]}
    chosen += [p for p in rest if p.amount.value in claimed][:3]
    if button != NOWHERE:
        run = page.tree.first_runs[button]
        chosen += [p for p in rest if -25 < p.run - run < 5 and p not in chosen][-4:]
    return chosen


def _lies_between(runs: list[int], start: int, stop: int) -> bool:
    return bisect_left(runs, stop) > bisect_left(runs, start)


def _says_sold_out(page: Page, anchor_run: int) -> bool:
    runs = [run for run in page.mentions["sold_out"] if -5 < run - anchor_run < 25]
    return any(not page.styles.look(page.tree.run_nodes[run]).hidden for run in runs)
