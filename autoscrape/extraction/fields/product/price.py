"""The main product's price."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from decimal import Decimal

from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.product.offer_area import in_other_card, main_button, remoteness
from autoscrape.extraction.fields.product.offers import (
    backers_by_amount,
    backing,
    claimed_offers,
    visibility,
)
from autoscrape.extraction.fields.product.price_places import price_places
from autoscrape.extraction.fields.shared.agreement import same_amount
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.signals.priors import CLAIMED, PRICE_WORDING, alike
from autoscrape.extraction.signals.rivals import among_rivals
from autoscrape.extraction.signals.surroundings import (
    adds_tax,
    ends_range,
    is_disowned,
    starts_range,
    surroundings,
)
from autoscrape.extraction.text.labels import as_amount, each
from autoscrape.extraction.voting.block_votes import block_vote
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale
from autoscrape.extraction.voting.voters import claim_vote, own_votes

_MIN_SEEN, _MAX_SEEN = 2, 10
_BY_THE_BUTTON = range(-24, 5)  # runs
_BY_THE_NAME = range(-4, 25)
_NOT_PAID = frozenset({"conditional", "quantity break", "unselected variant", "in_other_box"})


def _prices(extractor: Extractor) -> list[Candidate[Decimal]]:
    page, anchor, offers = extractor.page, anchor_of(extractor), claimed_offers(extractor)
    seen, agreement = _nearest_prices(extractor), backers_by_amount(extractor)
    own = [found for found in seen if not in_other_card(extractor, found.node)]
    shown = [found for found in own if not page.styles.look(found.node).hidden]
    counts = Counter(found.amount.value for found in page.prices)
    unavailable = _says_sold_out(extractor)
    places = dict(zip(seen, price_places(extractor, seen, own, shown), strict=True))
    paid = (p for p in shown if not is_disowned(page, p) and _NOT_PAID.isdisjoint(places[p]))
    disowned = {p.amount.value for p in shown} - {p.amount.value for p in paid}
    selected = {offer.value for offer in offers if "selected" in offer.signals}
    unselected = {offer.value for offer in offers if "unselected" in offer.signals}
    is_selection_shown = any(p.amount.value in selected - disowned for p in shown)
    candidates = []
    for found, place in places.items():
        value = found.amount.value
        if selected and value not in selected and not any(adds_tax(n, value) for n in selected):
            is_range = starts_range(page, found) or ends_range(page, found)
            place += indicators(
                against_selected=is_selection_shown or is_range or value in unselected
            )
        place += [*scale("repeated", counts[value] - 1), *indicators(past_sold_out=unavailable)]
        votes = [
            *own_votes(extractor.page, found.node),
            *surroundings(page, found),
            Vote(NOWHERE, "position", place),
            Vote(NOWHERE, "agreement", backing(page, found, agreement, offers)),
            block_vote(extractor, "shop", found.node, anchor),
            Vote(NOWHERE, "block", among_rivals(page, extractor.blocks("shop"), found)),
        ]
        candidates.append(Candidate(value, value, found.node, votes, found))
    for offer in offers:
        # Many shops send their first variant's price, whichever is selected, for a script to swap.
        rivals = unselected - selected if offer.value in selected else ()
        beside = [found for found in shown if found.amount.value not in rivals]
        signals = [*visibility(offer, beside, disowned, counts), *indicators(sold_out=unavailable)]
        signals += indicators(one_digit=offer.value.adjusted() == 0 and offer.value.same_quantum(1))
        signals += indicators(against_selected=selected and offer.value not in selected)
        votes = [
            claim_vote(offer.claim, *offer.signals, *signals),
            Vote(NOWHERE, "unseen agreement", agreement[offer.value]),
        ]
        candidates.append(Candidate(offer.value, offer.value, NOWHERE, votes))
    return candidates


def _nearest_prices(extractor: Extractor) -> list[Price]:
    """Only the likeliest amounts get the costly signals. Cards' come last, but are not barred."""
    page, anchor, button = extractor.page, anchor_of(extractor), main_button(extractor)
    other_card = extractor.blocks("shop").other_card
    own = [found for found in page.prices if not other_card(found.node, anchor)]
    chosen = sorted(own, key=lambda found: remoteness(page, found.node, anchor))[:_MAX_SEEN]

    def others(wanted: Callable[[Price], bool]) -> list[Price]:
        unseen = (p for p in page.prices if wanted(p) and p not in chosen)
        return sorted(unseen, key=lambda p: abs(p.node - anchor))

    if len(chosen) < _MIN_SEEN:
        chosen += others(lambda _: True)[: _MIN_SEEN - len(chosen)]
    values = {found.amount.value for found in chosen}
    claimed = {offer.value for offer in claimed_offers(extractor)[:3]} - values
    if claimed:
        chosen += others(lambda p: p.amount.value in claimed)[:2]
    if button != NOWHERE:
        run = page.tree.first_runs[button]
        chosen += others(lambda p: p.run - run in _BY_THE_BUTTON and p.amount.value not in values)[
            -4:
        ]
    return chosen


def _says_sold_out(extractor: Extractor) -> bool:
    page, anchor_run = extractor.page, extractor.tree.first_runs[or_root(anchor_of(extractor))]
    runs = [run for run in page.mentions["sold_out"] if run - anchor_run in _BY_THE_NAME]
    return any(not page.styles.look(page.tree.run_nodes[run]).hidden for run in runs)


PRICE = Field(
    name="price",
    nominate=_prices,
    holder="product",
    early=True,
    read_label=each(as_amount),
    agrees=same_amount,
    learns_bare=True,
    priors={
        **PRICE_WORDING,
        "position": {
            "selected variant": 2.5,
            "unselected variant": -3,
            "lowest variant": 1,
            "higher variant": -1,
            "past_related": -1.5,
            **{"single piece": 2, "quantity break": -5, "under a longer name": -1},
            **{"before withheld": -1, "teaser": -2, "hidden_by_a_rival": -3},
            **{
                "ends_open_range": -2,
                "regular_alone": 1.5,
                "in_name": -2,
                "only_conditional": -1,
                "total": -1,
            },
            **alike(-4, "conditional recommended net_somewhere against_selected in_other_box"),
        },
        "agreement": {
            **{"selected": 2, "unselected": -1, "lowest": 0.5, "list_price": -1},
            **{"after tax": 2, "partner of markup": 2, "restricted": -4},
        },
        "markup": {
            **CLAIMED,
            **{"lowest": 1, "list_price": -3, "seen disowned": -4, "before tax": -3},
            **{"others seen": -1.5, "nothing seen": 2, "restricted": -5, "against_selected": -3},
            "one_digit": -3,
        },
        "block": {"tight lowest": 1.5, "tight highest": -0.5},
        "region": {"related": -1, "basket": -0.5},
    },
    fixed={
        "position": {"struck": -12, "after withheld": -7},
        "amount": {"ends_range": -3},
        "look": {"red": 0.3, "plain": 0},
        "partner": {"higher before": 1.3, "higher right before": 1.0},
    },
)
