"""Why each value was chosen."""

from __future__ import annotations

from dataclasses import dataclass

from autoscrape.extraction.blocks.cards import card_around
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.extract import FilePath, open_page
from autoscrape.extraction.fields.listing.listed import listed_cards
from autoscrape.extraction.results import Result, conclude
from autoscrape.extraction.voting.election import Candidate, Election
from autoscrape.extraction.voting.extractor import Extractor

_CONTENDERS = 4
_CARDS = 2
_EXCERPT = 160
_FIELDS = {
    "product": "name price regular_price currency out_of_stock sku gtin brand image "
    "description category",
    "listing": "listed card_name card_price currency next_page",
    "article": "headline container date_published authors image",
    "other": "",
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
class Field:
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
    fields: list[Field]


def explain(
    html: str | bytes,
    url: str | None = None,
    page_type: str | None = None,
    model: FilePath | None = None,
    *,
    words: FilePath | None = None,
) -> Explanation:
    """What `extract` returns, with the evidence of both stages."""
    extractor = open_page(html, url, model, words)
    result = conclude(extractor, page_type)
    blocks = extractor.blocks("news" if result.page_type == "article" else "shop")
    nodes = range(len(extractor.tree.tags))
    return Explanation(
        extractor.page.url,
        result,
        extractor.tree.depths,
        [blocks.scores.get(node, 0.0) for node in nodes],
        [blocks.jump(node) for node in nodes],
        [node in blocks.flags for node in nodes],
        [node in blocks.merged for node in nodes],
        extractor.model.cutting.flag_threshold,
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
        for node in sorted(roles)[:500]
    ]


def _fields(extractor: Extractor, page_type: str) -> list[Field]:
    names = ["page_type", *_FIELDS[page_type].split(), *extractor.model.taught_fields(page_type)]
    fields = []
    for name in names:
        held = [election for key, election in extractor.elections.items() if key[0] == name]
        if name == "listed":
            held = sorted(held, key=lambda election: -election.share)[:1]
        fields += [
            _field(extractor, name, e) for e in held[: _CARDS if name.startswith("card_") else 1]
        ]
    return fields


def _field(extractor: Extractor, name: str, election: Election) -> Field:
    leaders: dict[object, Candidate] = {}
    for candidate in election.ranking:
        leaders.setdefault(candidate.key, candidate)
    contenders = []
    for key, candidate in list(leaders.items())[:_CONTENDERS]:
        # Markup may lead a value's pool, but a node is what a reader can look for.
        nodes = (c.node for c in election.ranking if c.key == key and c.node != NOWHERE)
        value, xpath = _shown(extractor, name, candidate), _xpath(extractor, next(nodes, NOWHERE))
        voters = _voters(extractor, name, candidate)
        contenders.append(Contender(value, election.shares[key], xpath, voters))
    label = "body" if name == "container" else name
    return Field(label, election.threshold, election.winner is not None, contenders)


def _shown(extractor: Extractor, name: str, candidate: Candidate) -> str:
    if name in ("container", "listed"):
        return extractor.tree.text_of(candidate.node)[:_EXCERPT]
    value = candidate.value
    return "yes" if value is True else ", ".join(value) if isinstance(value, list) else str(value)


def _voters(extractor: Extractor, name: str, candidate: Candidate) -> list[Voter]:
    voters = []
    for vote in candidate.votes:
        node, relation, signals = vote
        weights = extractor.model.weights.get(name, {}).get(relation, {})
        weighed = sorted(filter(weights.__contains__, signals), key=lambda s: -abs(weights[s]))
        if opinions := {signal: weights[signal] for signal in weighed}:
            tag, xpath = (
                None if node == NOWHERE else extractor.tree.tags[node],
                _xpath(extractor, node),
            )
            voters.append(Voter(relation, tag, xpath, extractor.weigh(name, [vote]), opinions))
    return sorted(voters, key=lambda voter: -abs(voter.strength))


def _xpath(extractor: Extractor, node: int) -> str | None:
    return None if node == NOWHERE else extractor.tree.xpath(node)
