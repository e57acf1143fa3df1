"""Whether a card says that its product is sold out."""

from __future__ import annotations

from bisect import bisect_left

from autoscrape.extraction.blocks.cards import Card
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.voters import look_vote


def _notices(extractor: Extractor, card: Card) -> list[Candidate[str]]:
    page, tree, candidates = extractor.page, extractor.tree, []
    runs, edges = page.mentions["sold_out"], (tree.first_runs[card.node], tree.last_runs[card.node])
    first, stop = (bisect_left(runs, edge) for edge in edges)
    for run in runs[first:stop]:
        node = tree.run_nodes[run]
        votes = [Vote(node, "label", ["sold_out"]), look_vote(page, node)]
        candidates.append(Candidate("OutOfStock", "OutOfStock", node, votes))
    return candidates


CARD_AVAILABILITY = Field(
    name="card_availability",
    nominate=_notices,
    holder="card",
    attribute="availability",
    label="",
    priors={"label": {"sold_out": 3}, "look": {"hidden": -9}},
)
