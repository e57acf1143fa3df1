"""The main product's description. No labels exist for it, so its weights are the priors."""

from __future__ import annotations

from itertools import islice

from autoscrape.extraction.blocks.cards import card_around
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.name import anchor_of, is_about, name_key
from autoscrape.extraction.signals.priors import ELSEWHERE
from autoscrape.extraction.text.normalising import squash, tidy
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators
from autoscrape.extraction.voting.voters import claim_vote, own_votes

_MAX_LENGTH = 5000
_REACH = 300  # runs after the name


def _descriptions(extractor: Extractor) -> list[Candidate[str]]:
    tree, product = extractor.tree, name_key(extractor)

    def stand(text: str, node: int, *votes: Vote) -> Candidate[str]:
        signals = indicators(
            just_the_name=len(text) < 2 * len(product) + 20 and squash(text) in product,
            short=len(text.encode()) < 40,
        )
        return Candidate(text, text, node, [*votes, Vote(NOWHERE, "text", signals)])

    claims = extractor.page.markup.find("description", "og:description", most=3)
    candidates = [
        stand(claim.value, NOWHERE, claim_vote(claim, is_about(extractor, claim.subject)))
        for claim in claims
    ]
    count = 2 if any(claim.kind == "product" for claim in claims) else 8
    return candidates + [
        stand(
            tidy(tree.text_of(node)),
            node,
            *own_votes(extractor.page, node),
            Vote(node, "text", signals),
        )
        for node, signals in _prose_after_name(extractor, count).items()
        if tree.length(node) <= _MAX_LENGTH
    ]


def _prose_after_name(extractor: Extractor, count: int) -> dict[int, list[str]]:
    """The first paragraphs, or the boxes around them that are named as descriptions."""
    page, tree, anchor = extractor.page, extractor.tree, or_root(anchor_of(extractor))
    headings = [run for run in page.mentions["description"] if len(tree.runs[run]) < 25]
    first = tree.last_runs[anchor] if anchor else 0
    following = enumerate(tree.runs[first : first + _REACH], first)
    prose = (run for run, text in following if len(text.encode()) > 50)
    nodes: dict[int, list[str]] = {}
    for rank, run in enumerate(islice(prose, count)):
        paragraph = tree.run_nodes[run]
        holders = (h for h in islice(tree.lineage(paragraph), 4) if not tree.contains(h, anchor))
        node = next((h for h in holders if "description" in page.hints(h)), paragraph)
        signals = indicators(
            shown=True,
            first=rank == 0,
            in_card=card_around(page, paragraph),
            under_heading=any(0 < run - heading < 3 for heading in headings),
            priced=page.prices_in(node),
        )
        nodes.setdefault(node, signals)
    return nodes


DESCRIPTION = Field(
    name="description",
    nominate=_descriptions,
    holder="product",
    label="",
    priors={
        "markup": {"kind product": 6, "kind productgroup": 6, "meta": 1, "other subject": -6},
        "text": {
            **{"shown": -1.8, "first": 0.7, "under_heading": 3},
            **{"in_card": -6, "priced": -2, "just_the_name": -9, "short": -3},
        },
        "self": {"description": 3},
        "region": {"description": 1, "aside": -3, **ELSEWHERE},
    },
)
