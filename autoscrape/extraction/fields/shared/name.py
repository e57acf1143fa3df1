"""A product's name and an article's headline."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from autoscrape.extraction.blocks.scoring import Genre
from autoscrape.extraction.document.markup import Claim
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.shared.agreement import similar_text
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.signals.headings import heading_nodes
from autoscrape.extraction.signals.priors import alike, says
from autoscrape.extraction.signals.titles import References, names_site, segments
from autoscrape.extraction.text.normalising import squash, tidy, tokens
from autoscrape.extraction.voting.block_votes import BLOCK_SIZES, block_vote
from autoscrape.extraction.voting.election import Candidate, Election, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.model import Weights
from autoscrape.extraction.voting.signals import indicators, nearest, offset, scale, share
from autoscrape.extraction.voting.voters import claim_vote, look_vote, neighbour_votes, own_votes

_MAX_LENGTH = 300
_SAME_SUBJECT = 0.7  # the share of the shorter name's words that the other has
_ADDITIONS = frozenset({"badge", "spoken", "<button>"})
_LABELS = frozenset(
    "sale sold_out in_stock preorder free_shipping wishlist share review buy name".split()
)
_LOOK_AHEAD = 30  # runs

_Entry = tuple[str, int, list[Vote]]  # the text, its node, its votes


def _names(extractor: Extractor) -> list[Candidate[str]]:
    page = extractor.page
    claims = [c for c in page.markup.find("name") if c.value == c.subject or "product" in c.kind]
    claims = [c for c in claims if not c.aside][:4]
    claims += [
        *page.state.find("product")[:2],
        *(c for c in page.state.find("name")[:2] if c.key.lower().endswith(("name", "title"))),
    ]
    landmarks = {
        "price": page.price_runs,
        "buy": [page.tree.first_runs[node] for node in page.buy_buttons],
        "review": page.mentions["review"],
        "sku": page.mentions["sku"],
    }
    return _nominate(extractor, "shop", claims, landmarks)


def _headlines(extractor: Extractor) -> list[Candidate[str]]:
    page = extractor.page
    landmarks = {
        "prose": [run for run, length in enumerate(page.tree.run_lengths) if length > 100],
        "byline": page.mentions["byline"],
        "published": page.mentions["published"],
    }
    return _nominate(extractor, "news", page.markup.find("headline")[:3], landmarks)


@memoized
def anchor_of(extractor: Extractor, genre: Genre = "shop") -> int:
    """The node that shows the name or headline: other fields are sought around it."""
    return _shown_at(extractor.elect(NAME if genre == "shop" else HEADLINE))


def _shown_at(election: Election[str]) -> int:
    seen = [
        (s, -c.node)
        for c, s in zip(election.candidates, election.scores, strict=True)
        if c.node != NOWHERE
    ]
    return -max(seen)[1] if seen else NOWHERE


@memoized
def name_key(extractor: Extractor) -> str:
    return squash(extractor.elect(NAME).value or "")


@memoized
def is_about(extractor: Extractor, subject: str) -> str:
    """Whether a claim's subject is the product that the page shows."""
    if not subject:
        return "no subject"
    given, elected = set(tokens(subject)), set(tokens(extractor.elect(NAME).value or ""))
    overlap = len(given & elected) / max(min(len(given), len(elected)), 1)
    return "same subject" if overlap > _SAME_SUBJECT else "other subject"


def _nominate(
    extractor: Extractor, genre: Genre, claims: list[Claim], landmarks: dict[str, list[int]]
) -> list[Candidate[str]]:
    page = extractor.page
    entries = [
        *_shown(extractor, genre, claims, landmarks),
        *((claim.value, NOWHERE, [claim_vote(claim)]) for claim in claims),
        *_in_titles(page),
    ]
    references, candidates = References(page, claims), []
    keys = {text: squash(text) for text, _, _ in entries if len(text) <= _MAX_LENGTH}
    seen = Counter(keys.get(text) for text, node, _ in entries if node != NOWHERE)
    unseen = {keys.get(text) for text, node, _ in entries if node == NOWHERE}
    is_newsroom = "newsarticle" in page.markup.kinds  # they tend their markup; others seldom do
    visible = {
        keys.get(text) or " "
        for text, node, _ in entries
        if node != NOWHERE and not page.styles.look(node).hidden
    }
    hidden = {keys.get(text) for text, node, _ in entries if node != NOWHERE} - visible
    for text, node, votes in entries:
        if key := keys.get(text):
            agreement = [*references.compare(text, key), *scale("shown", seen[key])]
            agreement += indicators(
                is_segment=node != NOWHERE and key in unseen,
                hidden_and_longer=key in hidden and key.startswith(tuple(visible)),
            )
            votes.append(Vote(NOWHERE, "match" if node != NOWHERE else "unseen match", agreement))
            if is_newsroom:
                votes.append(
                    Vote(NOWHERE, "newsroom", [s for s in agreement if s.startswith("is ")])
                )
            candidates.append(Candidate(text, key, node, votes))
    return candidates


def _shown(
    extractor: Extractor, genre: Genre, claims: list[Claim], landmarks: dict[str, list[int]]
) -> Iterator[_Entry]:
    page, tree = extractor.page, extractor.tree
    h1s = [node for node in tree.by_tag["h1"] if tree.length(node)]
    for node in heading_nodes(page, genre, claims):
        first, last = tree.first_runs[node], tree.last_runs[node]
        place = [*share("down the page", first / len(tree.run_nodes)), *_what_follows(page, last)]
        for label, runs in landmarks.items():
            place += offset(label, nearest(runs, first))
        if node in h1s:
            place += [*scale("h1s", len(h1s) - 1), *indicators(first_h1=node == h1s[0])]
        votes = [
            *own_votes(extractor.page, node),
            look_vote(page, node),
            *neighbour_votes(page, first, last),
            Vote(NOWHERE, "position", place),
            block_vote(extractor, genre, node),
        ]
        for text, form in _forms(page, node):
            yield text, node, [*votes, Vote(node, "text", form)]


def _in_titles(page: Page) -> Iterator[_Entry]:
    for source, title in (("title", page.title), ("social", page.social_title)):
        for text, form in segments(title):
            signals = [source, f"{source} {form}"]
            if dropped := squash(title.replace(text, "")):
                signals.append("drops the site" if names_site(page, dropped) else "drops words")
                signals += scale("dropped", len(dropped) // 8)
            yield text, NOWHERE, [Vote(NOWHERE, "title", signals)]


def _what_follows(page: Page, run: int) -> tuple[str, ...]:
    """The main heading is followed by the page's substance rather than by a menu."""
    prose = sum(length for length in page.tree.run_lengths[run : run + _LOOK_AHEAD] if length > 60)
    runs = page.price_runs[:100]
    prices = bisect_left(runs, run + _LOOK_AHEAD) - bisect_left(runs, run)
    return scale("text ahead", prose // 128) + scale("prices ahead", prices)


def _forms(page: Page, node: int) -> Iterator[tuple[str, list[str]]]:
    """The node's whole text and, where badges or subtitles share it, its longest run."""
    tree = page.tree
    runs: Sequence[int] = range(tree.first_runs[node], tree.last_runs[node])
    if tree.length(node) <= _MAX_LENGTH:
        signals = ["whole", *scale("runs", len(runs) - 1), *indicators(priced=page.prices_in(node))]
        hidden = {page.styles.look(tree.run_nodes[run]).hidden for run in runs[:12]}
        additions = {_is_an_addition(page, node, run) for run in runs[:12]}
        signals += indicators(partly_hidden=len(hidden) > 1, has_additions=len(additions) > 1)
        yield tidy(tree.text_of(node)), signals
    if 1 < len(runs) < 12:
        own = [run for run in runs if not _is_an_addition(page, node, run)]
        if 1 < len(own) < len(runs):
            yield tidy(" ".join(tree.runs[run] for run in own)), ["without additions"]
        runs = own or runs
        run = max(runs, key=lambda run: len(tree.runs[run]))
        signals = ["longest run", *share("run", len(tree.runs[run]) / tree.length(node))]
        signals += indicators(own_run=tree.run_nodes[run] == node, rest_priced=page.prices_in(node))
        yield tidy(tree.runs[run]), signals


def _is_an_addition(page: Page, heading: int, run: int) -> bool:
    """Tell whether a part of a heading is a hidden hint, a badge or a button."""
    tree, node = page.tree, page.tree.run_nodes[run]
    if node == heading:
        return False
    start, stop = tree.run_starts[run : run + 2]
    is_a_label = any(
        2 * (last - first) > stop - start and not _LABELS.isdisjoint(concepts)
        for first, last, concepts in page.hits_between(start, stop)
    )
    own_region = {*page.region(node)} - {*page.region(heading)}
    return page.styles.look(node).hidden or is_a_label or not _ADDITIONS.isdisjoint(own_region)


_PRIORS: Weights = {
    "match": {"site": -6, "hidden_and_longer": -5},
    "unseen match": {"site": -6, "hidden_and_longer": -5},
    "text": {"partly_hidden": -2, "has_additions": -1.5},
    "self": {"logo": -2, "spoken": -1, "crumb": -2, "tag": 1},
    "look": {"hidden": -1},
    "previous": says(2, "name"),
    "region": alike(-1.5, "crumb <nav> <li> popup"),
}
_ALWAYS_THERE = (0.05, 0.15)  # a name loses votes only to other spellings of itself

NAME = Field(
    name="name",
    nominate=_names,
    holder="product",
    early=True,
    agrees=similar_text,
    thresholds=_ALWAYS_THERE,
    learns_bare=True,
    priors=_PRIORS,
)


HEADLINE = Field(
    name="headline",
    nominate=_headlines,
    holder="article",
    early=True,
    agrees=similar_text,
    thresholds=_ALWAYS_THERE,
    ignored_signals=BLOCK_SIZES,
    priors=_PRIORS,
)
