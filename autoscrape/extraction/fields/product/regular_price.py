"""The higher price that a sale price replaces."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.product.price import price
from autoscrape.extraction.fields.shared.surroundings import is_disowned
from autoscrape.extraction.fields.shared.variants import template_of
from autoscrape.extraction.voting.election import Candidate, Vote, contest
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale, share
from autoscrape.extraction.voting.voters import position


@contest
def regular_price(extractor: Extractor) -> list[Candidate]:
    """The higher amounts that stood for the price, now judged from where the price is."""
    page, election = extractor.page, extractor.elect(price)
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
            *indicators(saving_shown=rival.value - paid in values),
            *indicators(percent_shown=_percent_shown(page, places, paid / rival.value)),
        ]
        votes = [vote for vote in rival.votes if vote.relation != "position"]
        if rival.node != NOWHERE and places:
            (place,) = (vote.signals for vote in rival.votes if vote.relation == "position")
            beside = min(places, key=lambda place: abs(place.run - rival.origin.run))
            relation += position(page, rival.node, beside.node, "price")
            relation += scale("amounts from price", abs(beside.order - rival.origin.order) - 1)
            relation += indicators(
                unmarked=not is_disowned(page, rival.origin)
                and not {"saving_shown", "percent_shown"} & set(relation),
                variant=any("variant" in signal for signal in place),
                like_price=template_of(page, beside) == template_of(page, rival.origin),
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
