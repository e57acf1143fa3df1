"""The main product's price."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from autoscrape.extraction.fields.name import anchor_of
from autoscrape.extraction.fields.offers import (
    backers_by_amount,
    backing,
    claimed_offers,
    visibility,
)
from autoscrape.extraction.fields.rivals import among_rivals
from autoscrape.extraction.fields.surroundings import (
    is_conditional,
    is_disowned,
    is_net,
    is_struck,
    surroundings,
)
from autoscrape.extraction.fields.variants import as_variant, template_of
from autoscrape.extraction.memory import remembered
from autoscrape.extraction.page import Page
from autoscrape.extraction.prices import Price
from autoscrape.extraction.signals import nearest, offset, scale, true
from autoscrape.extraction.tree import NOWHERE
from autoscrape.extraction.voters import block_vote, claim_vote, own_votes, position
from autoscrape.extraction.voting import Candidate, Reading, contest

_MIN_SEEN, _MAX_SEEN = 2, 10


@contest
def price(reading: Reading) -> list[Candidate]:
    page, anchor, offers = reading.page, anchor_of(reading), claimed_offers(reading)
    seen, agreement = _nearest_prices(reading), backers_by_amount(reading)
    own = [found for found in seen if not in_other_card(reading, found.node)]
    shown = [found for found in own if not page.styles.look(found.node).hidden]
    counts = Counter(found.amount.value for found in page.prices)
    unavailable = _says_sold_out(reading)
    candidates = []
    for found, place in zip(seen, _places(reading, seen, own, shown), strict=True):
        value = found.amount.value
        place += [*scale("repeated", counts[value] - 1), *true(past_sold_out=unavailable)]
        votes = [
            *own_votes(reading, found.node),
            *surroundings(page, found),
            (NOWHERE, "position", place),
            (NOWHERE, "agreement", backing(page, found, agreement, offers)),
            block_vote(reading, "shop", found.node, anchor),
            (NOWHERE, "block", among_rivals(page, reading.blocks("shop"), found)),
        ]
        candidates.append(Candidate(value, value, found.node, votes, found))
    for offer in offers:
        signals = [*visibility(page, offer, shown, counts), *true(sold_out=unavailable)]
        votes = [
            claim_vote(offer.claim, *offer.signals, *signals),
            (NOWHERE, "unseen agreement", agreement[offer.value]),
        ]
        candidates.append(Candidate(offer.value, offer.value, NOWHERE, votes, offer.claim))
    return candidates


def _places(
    reading: Reading, seen: list[Price], own: list[Price], shown: list[Price]
) -> Iterator[list[str]]:
    """Where each amount stands. Of those `seen`, `own` are on no card, and `shown` visible too."""
    page, tree, anchor = reading.page, reading.tree, anchor_of(reading)
    anchor_run, button = tree.first_runs[max(anchor, 0)], main_button(reading)
    buttons = [tree.first_runs[node] for node in page.buy_buttons]
    largest = max((page.styles.look(p.node).size for p in shown[:8]), default=0)
    following = sorted(p.order for p in shown if p.run >= anchor_run and not is_struck(page, p))
    disowned = [p for p in own if is_disowned(page, p)]
    plain = [p for p in (shown or own)[:6] if p not in disowned and not is_conditional(page, p)]
    own_values, disowned_values = ({p.amount.value for p in group} for group in (own, disowned))
    net_values = {p.amount.value for p in disowned if is_net(page, p)}
    by_template = defaultdict(list)
    for found in seen:
        by_template[template_of(page, found)].append(found)

    for rank, found in enumerate(seen):
        value, alike = found.amount.value, by_template[template_of(page, found)]
        has_plain_rival = any(abs(other.run - found.run) < 12 for other in plain)
        place = [
            *position(page, found.node, anchor),
            *position(page, found.node, button, "main button"),
            *offset("buy", nearest(buttons, found.run)),
            *scale("nearness rank", rank),
            *scale("like others", len(alike) - 1),
            *as_variant(page, found, alike),
            *true(
                largest=page.styles.look(found.node).size >= largest,
                past_related=_lies_between(page.mentions["related"], anchor_run, found.run),
                disowned_somewhere=value in disowned_values,
                net_somewhere=value in net_values,
                conditional=has_plain_rival and is_conditional(page, found),
                recommended=found not in own,
                in_name=anchor != NOWHERE and tree.contains(anchor, found.node),
                only_value=own_values <= {value},
            ),
        ]
        if found.order in following:
            place += scale("rank after name", following.index(found.order))
        yield place


@remembered
def main_button(reading: Reading) -> int:
    """The buy button that is closest to the name and on no other product's card."""
    page, anchor = reading.page, anchor_of(reading)
    buttons = [node for node in page.buy_buttons[:200] if not in_other_card(reading, node)]
    return min(buttons, key=lambda node: _remoteness(page, node, anchor), default=NOWHERE)


def in_other_card(reading: Reading, node: int) -> bool:
    return reading.blocks("shop").other_card(node, anchor_of(reading)) is not None


def _remoteness(page: Page, node: int, anchor: int) -> tuple[int, int]:
    tree, anchor = page.tree, max(anchor, 0)
    runs = tree.first_runs[node] - tree.first_runs[anchor]
    return -tree.common_ancestor(anchor, node), runs if runs >= 0 else -3 * runs


def _nearest_prices(reading: Reading) -> list[Price]:
    """Only the likeliest amounts get the costly signals. Cards' come last, but are not barred."""
    page, anchor, button = reading.page, anchor_of(reading), main_button(reading)
    other_card = reading.blocks("shop").other_card
    own = [found for found in page.prices if not other_card(found.node, anchor)]
    chosen = sorted(own, key=lambda found: _remoteness(page, found.node, anchor))[:_MAX_SEEN]

    def others(wanted: Callable[[Price], bool]) -> list[Price]:
        unseen = (p for p in page.prices if wanted(p) and p not in chosen)
        return sorted(unseen, key=lambda p: abs(p.node - anchor))

    if len(chosen) < _MIN_SEEN:
        chosen += others(lambda _: True)[: _MIN_SEEN - len(chosen)]
    values = {found.amount.value for found in chosen}
    claimed = {offer.value for offer in claimed_offers(reading)[:3]} - values
    if claimed:
        chosen += others(lambda p: p.amount.value in claimed)[:2]
    if button != NOWHERE:
        run = page.tree.first_runs[button]
        chosen += others(lambda p: -25 < p.run - run < 5 and p.amount.value not in values)[-4:]
    return chosen


def _lies_between(runs: list[int], start: int, stop: int) -> bool:
    return bisect_left(runs, stop) > bisect_left(runs, start)


def _says_sold_out(reading: Reading) -> bool:
    page, anchor_run = reading.page, reading.tree.first_runs[max(anchor_of(reading), 0)]
    runs = [run for run in page.mentions["sold_out"] if -5 < run - anchor_run < 25]
    return any(not page.styles.look(page.tree.run_nodes[run]).hidden for run in runs)
