"""The higher price that a sale price replaces."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.agreement import same_amount
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.labels import as_amount, each
from autoscrape.extraction.fields.shared.priors import NOT_A_PRICE, says
from autoscrape.extraction.fields.shared.surroundings import is_disowned
from autoscrape.extraction.fields.shared.variants import template_of
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale, share
from autoscrape.extraction.voting.voters import position

_MAX_TIMES_THE_PRICE = 20


def _higher_prices(extractor: Extractor) -> list[Candidate[Decimal]]:
    """The higher amounts that stood for the price, now judged from where the price is."""
    page, election = extractor.page, extractor.elect(PRICE)
    if election.winner is None:
        return []
    paid, places = election.winner.value, election.shown_prices()[:3]
    values = {candidate.value for candidate in election.candidates}
    candidates = []
    for rival in election.candidates:
        if not paid < rival.value <= _MAX_TIMES_THE_PRICE * paid:
            continue
        relation = [
            *share("price ratio", float(paid / rival.value)),
            *share("rival", election.shares[rival.key] * 10),
            *indicators(saving_shown=rival.value - paid in values),
            *indicators(percent_shown=_percent_shown(page, places, paid / rival.value)),
        ]
        votes = [vote for vote in rival.votes if vote.relation != "position"]
        if (shown := rival.price) and places:
            (place,) = (vote.signals for vote in rival.votes if vote.relation == "position")
            beside = min(places, key=lambda place: abs(place.run - shown.run))
            relation += position(page, rival.node, beside.node, "price")
            relation += scale("amounts from price", abs(beside.order - shown.order) - 1)
            relation += indicators(
                unmarked=not is_disowned(page, shown)
                and not {"saving_shown", "percent_shown"} & set(relation),
                variant=any("variant" in signal for signal in place),
                like_price=template_of(page, beside) == template_of(page, shown),
                smaller=page.styles.look(rival.node).size < page.styles.look(beside.node).size,
            )
        candidates.append(replace(rival, votes=[*votes, Vote(NOWHERE, "position", relation)]))
    return candidates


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
    priors={
        "look": {"struck": 3},
        "amount": {"ends_range": -4},
        "before": says(2.5, "regular") | says(-2, f"{NOT_A_PRICE} save tax_in"),
        "above": says(2, "regular"),
        "position": {"unmarked": -2, "variant": -3},
        "markup": {"list_price": 3},
    },
)
