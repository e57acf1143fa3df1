"""The voters that all fields share: the node itself, its ancestors and its neighbours."""

from __future__ import annotations

from functools import lru_cache

from autoscrape.extraction.document.class_names import read_names
from autoscrape.extraction.document.markup import Claim
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.styles import Look
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.voting.election import Vote
from autoscrape.extraction.voting.signals import indicators, offset, scale, tag_signals, words

# The relations in which nodes other than the candidate vote.
NEIGHBOURS = frozenset(
    "parent ancestor region before after beside above below previous next "
    "partner box label heading".split()
)
_SIZES = (11, 13, 15, 17, 20, 24, 30)
_LABEL_LENGTH = 40


def own_votes(page: Page, node: int) -> list[Vote]:
    """The node on its tag and names, and its ancestors on theirs."""
    tags, parents = page.tree.tags, page.tree.parents
    parent = or_root(parents[node])
    grandparent = or_root(parents[parent])
    votes = [
        Vote(node, "self", (*tag_signals(tags[node]), *page.names(node))),
        Vote(parent, "parent", (*tag_signals(tags[parent]), *page.names(parent))),
        Vote(grandparent, "ancestor", page.names(grandparent)),
        Vote(NOWHERE, "region", page.region(parent)),
    ]
    if label := page.markup.properties.get(node):
        votes.append(Vote(node, "markup", ("itemprop " + label,)))
    return votes


def look_vote(page: Page, node: int) -> Vote:
    """Type size, colour, and whether the node is bold, struck through or hidden."""
    return Vote(node, "look", _look(page.styles.look(node)))


@lru_cache(maxsize=1024)
def _look(look: Look) -> tuple[str, ...]:
    sizes = (f"size>{size}" for size in _SIZES if look.size > size)
    return (
        look.colour,
        *sizes,
        *indicators(bold=look.bold, struck=look.struck, hidden=look.hidden),
    )


def neighbour_votes(page: Page, first_run: int, last_run: int) -> list[Vote]:
    """The runs just before `first_run` and from `last_run` on."""
    nodes, votes = page.tree.run_nodes, list[Vote]()
    for relation, run in (("previous", first_run - 1), ("next", last_run)):
        if 0 <= run < len(nodes):
            votes.append(Vote(nodes[run], relation, run_signals(page, run)))
    return votes


@memoized
def run_signals(page: Page, run: int) -> list[str]:
    tree = page.tree
    start, stop = tree.run_starts[run : run + 2]
    node = tree.run_nodes[run]
    signals = [*tag_signals(tree.tags[node]), *page.hints(node)]
    if stop - start > 2 * _LABEL_LENGTH:
        return [*signals, "prose"]
    return signals + said(page, start, stop)


def said(page: Page, start: int, stop: int) -> list[str]:
    """The concepts in a stretch of text, and its words if it is as short as a label."""
    signals = ["says " + concept for concept in page.concepts_between(start, stop)]
    if stop - start <= _LABEL_LENGTH:
        signals += words(page.tree.text[start:stop])[:6]
    return signals


def position(page: Page, node: int, anchor: int, name: str = "name") -> list[str]:
    """Where a node lies from the anchor, in the text and in the tree."""
    if anchor == NOWHERE:
        return [f"no {name}"]
    tree = page.tree
    common = tree.common_ancestor(anchor, node)
    return [
        *offset(name, tree.first_runs[node] - tree.first_runs[anchor]),
        *scale(f"levels to {name}", tree.depths[anchor] - tree.depths[common]),
        *scale(f"text with {name}", tree.length(common) // 64),
    ]


def claim_vote(claim: Claim, *more: str) -> Vote:
    signals = [claim.source, *more, *indicators(aside=claim.aside)]
    if claim.source == "state":
        signals += read_key(claim.key)
    else:
        signals += [f"{claim.source} {claim.key}", "key " + claim.key, "kind " + claim.kind]
    return Vote(NOWHERE, "markup", signals)


def read_key(key: str) -> list[str]:
    return ['"' + key.lower().replace("_", ""), *read_names(key)[1]]
