"""The higher price that a sale price replaces."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.agreement import same_amount
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.signals.choices import template_of
from autoscrape.extraction.signals.priors import NOT_A_PRICE, alike, says
from autoscrape.extraction.signals.surroundings import (
    ends_range,
    is_by_measure,
    is_old,
    is_second_hand,
    is_struck,
    is_surcharge,
    starts_range,
)
from autoscrape.extraction.text.labels import as_amount, each
from autoscrape.extraction.voting.election import Candidate, Election, Vote
from autoscrape.extraction.voting.extractor import OVERRIDDEN, Extractor
from autoscrape.extraction.voting.signals import indicators, scale, share
from autoscrape.extraction.voting.voters import position

_MAX_TIMES_THE_PRICE = 20
_OF_ANOTHER = frozenset({"unselected variant", "unselected", "quantity break", "single piece"})
_ELSEWHERE = frozenset({"recommended", "teaser", "total", "in_other_box", "in_name"})


def _higher_prices(extractor: Extractor) -> list[Candidate[Decimal]]:
    """The higher amounts that stood for the price, now judged from where the price is."""
    page, election = extractor.page, extractor.elect(PRICE)
    if election.winner is None:
        return []
    paid, places = election.winner.value, election.shown_prices()[:3]
    if election.winner.votes[0].relation == OVERRIDDEN:  # it had no rivals
        election = extractor.count(PRICE, PRICE.nominate(extractor))
    values = {candidate.value for candidate in election.candidates}
    otherwise = {c.value for c in election.candidates if _is_something_else(page, c)}
    struck = [c.price for c in election.candidates if c.price and is_struck(page, c.price)]
    otherwise -= {p.amount.value for p in struck if "unselected variant" not in _place(election, p)}
    candidates = []
    for rival in election.candidates:
        if not paid < rival.value <= _MAX_TIMES_THE_PRICE * paid:
            continue
        relation = [
            *share("price ratio", float(paid / rival.value)),
            *share("rival", election.shares[rival.key] * 10),
            *indicators(saving_shown=rival.value - paid in values),
            *indicators(something_else=rival.value in otherwise),
            *indicators(percent_shown=_percent_shown(page, places, paid / rival.value)),
        ]
        votes = [vote for vote in rival.votes if vote.relation != "position"]
        if (shown := rival.price) and places:
            place = _place(election, shown)
            beside = min(places, key=lambda place: abs(place.run - shown.run))
            relation += position(page, rival.node, beside.node, "price")
            relation += scale("amounts from price", abs(beside.order - shown.order) - 1)
            relation += indicators(
                unmarked=not is_old(page, shown)
                and not {"saving_shown", "percent_shown"} & set(relation),
                variant=any(s.endswith(("lowest variant", "higher variant")) for s in place),
                elsewhere=not _ELSEWHERE.isdisjoint(place),
                in_a_range=starts_range(page, places[0]) and beside is not places[0],
                struck_again=any(
                    p.order == shown.order - 1 and p.amount.value > rival.value for p in struck
                ),
                like_price=template_of(page, beside) == template_of(page, shown),
                smaller=page.styles.look(rival.node).size < page.styles.look(beside.node).size,
            )
        candidates.append(replace(rival, votes=[*votes, Vote(NOWHERE, "position", relation)]))
    return candidates


def _place(election: Election[Decimal], price: Price) -> Sequence[str]:
    """Where the price's election saw the amount."""
    votes = next(candidate.votes for candidate in election.candidates if candidate.price is price)
    return next((vote.signals for vote in votes if vote.relation == "position"), ())


def _is_something_else(page: Page, rival: Candidate[Decimal]) -> bool:
    """A range's top, a price by measure, or another variant's."""
    tests = (ends_range, is_by_measure, is_surcharge, is_second_hand)
    if rival.price and any(test(page, rival.price) for test in tests):
        return True
    return any(not _OF_ANOTHER.isdisjoint(vote.signals) for vote in rival.votes)


def _percent_shown(page: Page, places: list[Price], ratio: Decimal) -> bool:
    percent = 100 - 100 * ratio
    around = "".join(
        page.tree.between(max(p.amount.start - 100, 0), p.amount.stop + 100) for p in places
    )
    return any(f"{n}%" in around.replace(" ", "") for n in (int(percent), round(percent)))


REGULAR_PRICE = Field(
    name="regular_price",
    nominate=_higher_prices,
    holder="product",
    read_label=each(as_amount),
    agrees=same_amount,
    learns_bare=True,
    thresholds=(0.4, 0.7),
    priors={
        "look": {"struck": 3},
        "amount": {"ends_range": -4},
        "before": says(2.5, "regular") | says(-2, f"{NOT_A_PRICE} save tax_in"),
        "above": says(2, "regular"),
        "after": says(1.5, "regular"),
        "position": {
            "unmarked": -2,
            "something_else": -7,
            **alike(-3, "variant elsewhere struck_again in_a_range"),
        },
        "markup": {"list_price": 3},
    },
)
