"""Why each value was chosen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from autoscrape.extraction.blocks.cards import card_around
from autoscrape.extraction.blocks.scoring import derivative
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.extract import FilePath, Response, open_page
from autoscrape.extraction.fields.article.container import CONTAINER
from autoscrape.extraction.fields.listing.listed import LISTED, listed_cards
from autoscrape.extraction.fields.product.currency import CURRENCY
from autoscrape.extraction.fields.registry import fields_of
from autoscrape.extraction.fields.shared.definition import Field, Holder
from autoscrape.extraction.results import Result, conclude
from autoscrape.extraction.voting.election import Candidate, Election
from autoscrape.extraction.voting.extractor import OVERRIDDEN, OVERRIDE_SCORE, Extractor

_CONTENDERS = 4
_CARDS = 2
_EXCERPT = 160
_MAX_BLOCKS = 500
_HOLDERS: dict[str, tuple[Holder, ...]] = {
    "product": ("product",),
    "listing": ("listing", "card"),
    "article": ("article",),
    "other": (),
}


@dataclass(frozen=True)
class Voter:
    relation: str  # to the candidate: self, parent, before, block, markup and so on
    tag: str | None  # None for the page, a block or markup
    xpath: str | None
    strength: float  # the opinions' sum, times the tag's weight
    opinions: dict[str, float]  # by signal, the strongest first


@dataclass(frozen=True)
class Contender:
    value: str
    share: float  # of the votes, for all candidates with this value
    xpath: str | None  # None for a value that is not a node of the page
    voters: list[Voter]  # of the strongest candidate with this value


@dataclass(frozen=True)
class Outcome:
    name: str
    threshold: float
    elected: bool  # whether the first contender passed the threshold
    contenders: list[Contender]


@dataclass(frozen=True)
class Block:
    first: int  # tag numbers, in opening order
    stop: int
    role: str  # main, listed, related or fragment
    xpath: str
    text: str


@dataclass(frozen=True)
class Explanation:
    url: str | None
    result: Result
    depths: list[int]  # these five have an entry for each tag, in opening order
    scores: list[float]
    derivative: list[float]
    flags: list[bool]
    merged: list[bool]
    flag_threshold: float
    blocks: list[Block]
    fields: list[Outcome]


def explain(
    html: str | bytes | Response,
    url: str | None = None,
    page_type: str | None = None,
    model: FilePath | None = None,
    *,
    words: FilePath | None = None,
    stylesheets: Mapping[str, str] | None = None,
) -> Explanation:
    """What `extract` returns, with the evidence of both stages."""
    return explain_page(open_page(html, url, model, words, stylesheets), page_type)


def explain_page(extractor: Extractor, page_type: str | None) -> Explanation:
    result = conclude(extractor, page_type)
    blocks = extractor.blocks("news" if result.page_type == "article" else "shop")
    nodes = range(len(extractor.tree.tags))
    return Explanation(
        extractor.page.url,
        result,
        extractor.tree.depths,
        [blocks.scores.get(node, 0.0) for node in nodes],
        [derivative(blocks.scores, node) for node in nodes],
        [node in blocks.flags for node in nodes],
        [node in blocks.merged for node in nodes],
        extractor.model.genes.flag_threshold,
        _blocks(extractor, result.page_type),
        _fields(extractor, result.page_type),
    )


def _blocks(extractor: Extractor, page_type: str) -> list[Block]:
    page, tree = extractor.page, extractor.tree
    blocks = extractor.blocks("news" if page_type == "article" else "shop")
    main = blocks.main if page_type in ("product", "article") else NOWHERE
    listed = {card.node for card in listed_cards(extractor)} if page_type == "listing" else set()
    roles = {main: "main"} if main != NOWHERE else {}
    for root in blocks.roots:
        if page_type != "article" and (card := card_around(page, root)):
            roles.setdefault(card.node, "listed" if card.node in listed else "related")
        elif main == NOWHERE or not tree.contains(main, root):
            roles[root] = "fragment"
    return [
        Block(node, tree.ends[node], roles[node], tree.xpath(node), tree.text_of(node)[:_EXCERPT])
        for node in sorted(roles)[:_MAX_BLOCKS]
    ]


def _fields(extractor: Extractor, page_type: str) -> list[Outcome]:
    holders: tuple[Holder, ...] = ("page", *_HOLDERS[page_type])
    fields = [field for holder in holders for field in fields_of(extractor.model, holder)]
    outcomes = []
    for field in fields + [CURRENCY] * (page_type == "listing"):
        held = [election for key, election in extractor.elections.items() if key[0] is field]
        if field is LISTED:
            held.sort(key=lambda election: -election.share)
        elif field.holder == "card":
            held = [election for election in held if election.candidates or field.early]
        for election in held[: _CARDS if field.holder == "card" else 1] if field.shown_as else ():
            outcomes.append(_outcome(extractor, field, election))
    return outcomes


def _outcome(extractor: Extractor, field: Field[Any], election: Election[Any]) -> Outcome:
    leaders: dict[object, Candidate[Any]] = {}
    for candidate in election.ranking:
        leaders.setdefault(candidate.key, candidate)
    contenders = []
    for key, candidate in list(leaders.items())[:_CONTENDERS]:
        # Markup may lead a value's pool, but a node is what a reader can look for.
        nodes = (c.node for c in election.ranking if c.key == key and c.node != NOWHERE)
        value, xpath = _shown(extractor, field, candidate), _xpath(extractor, next(nodes, NOWHERE))
        voters = _voters(extractor, field, candidate)
        contenders.append(Contender(value, election.shares[key], xpath, voters))
    return Outcome(field.shown_as, election.threshold, election.winner is not None, contenders)


def _shown(extractor: Extractor, field: Field[Any], candidate: Candidate[Any]) -> str:
    if field in (CONTAINER, LISTED):
        return extractor.tree.text_of(candidate.node)[:_EXCERPT]
    value = candidate.value
    return ", ".join(value) if isinstance(value, list) else str(value)


def _voters(extractor: Extractor, field: Field[Any], candidate: Candidate[Any]) -> list[Voter]:
    voters = [
        Voter(OVERRIDDEN, None, _xpath(extractor, node), OVERRIDE_SCORE, {rule: OVERRIDE_SCORE})
        for node, relation, rules in candidate.votes
        if relation == OVERRIDDEN
        for rule in rules
    ]
    for weighting in extractor.model.weightings(field.name, extractor.site):
        for vote in extractor.votes(field, candidate, weighting):
            node, relation, signals = vote
            weights = weighting.weights.get(relation, {})
            weighed = sorted(filter(weights.__contains__, signals), key=lambda s: -abs(weights[s]))
            if opinions := {signal: weights[signal] for signal in weighed}:
                tag = None if node == NOWHERE else extractor.tree.tags[node]
                strength = extractor.weigh(weighting, [vote])
                voters.append(Voter(relation, tag, _xpath(extractor, node), strength, opinions))
    return sorted(voters, key=lambda voter: -abs(voter.strength))


def _xpath(extractor: Extractor, node: int) -> str | None:
    return None if node == NOWHERE else extractor.tree.xpath(node)
