"""Stage 1, steps 1 to 3: score the tags, differentiate, and flag the jumps."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from autoscrape.extraction.blocks.genes import BlockGenes
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text.normalising import squash, tokens

Genre = Literal["shop", "news"]

_GENRE_WORDS = {
    "shop": "buy price sale regular save tax_in tax_out shipping points quantity in_stock sold_out "
    "sku brand".split(),
    "news": "byline published updated share caption".split(),
}
_PROSE_LENGTH = 80
_MAX_TITLES = 20
_MAX_HEADING = 300


@memoized
def substance_of(page: Page, genre: Genre) -> Sequence[int]:
    """What a name must be joined with: prices, or prose."""
    if genre == "shop":
        return page.price_nodes
    runs = zip(page.tree.run_nodes, page.tree.run_lengths, strict=True)
    return sorted({node for node, length in runs if length >= _PROSE_LENGTH})


class _Evidence(NamedTuple):
    node: int
    words: int
    is_substance: bool
    is_button: bool
    is_title: bool
    match: float  # with the page's title


@memoized
def _evidence(page: Page, genre: Genre) -> list[_Evidence]:
    """For the nodes that hold any."""
    runs = (run for concept in _GENRE_WORDS[genre] for run in page.mentions[concept])
    words = Counter(map(page.tree.run_nodes.__getitem__, runs))
    substance = set(substance_of(page, genre))
    buttons = set(page.buy_buttons if genre == "shop" else ())
    titles = title_matches(page)
    return [
        _Evidence(n, words[n], n in substance, n in buttons, n in titles, titles.get(n, 0.0))
        for n in sorted({*words, *substance, *titles, *buttons})
    ]


@memoized
def title_matches(page: Page) -> dict[int, float]:
    """The headings that may name the page, with the share of words that they and its title have."""
    tree, title = page.tree, set(tokens(page.social_title or page.title))
    texts = {node: tree.text_of(node)[:_MAX_HEADING] for node in page.title_nodes[:_MAX_TITLES]}
    named = [node for node, text in texts.items() if squash(text) not in page.site_names] or [
        *texts
    ]
    shown = [node for node in named if not page.styles.look(node).hidden] or named
    words = {node: set(tokens(texts[node])) for node in shown}
    return {node: len(own & title) / max(len(own | title), 1) for node, own in words.items()}


def score_tags(page: Page, genre: Genre, genes: BlockGenes) -> dict[int, float]:
    """In opening order. Most tags have no score."""
    tags, depths, a_level = (
        page.tree.tags,
        page.tree.depths,
        genes.depth_weight / page.tree.max_depth,
    )
    return {
        node: (
            words * genes.word_score
            + is_substance * genes.substance_score
            + is_title * genes.title_score
            + match * genes.match_score
            + is_button * genes.button_score
        )
        * genes.tag_scores.get(tags[node], 1.0)
        * (1 + a_level * depths[node])
        for node, words, is_substance, is_button, is_title, match in _evidence(page, genre)
    }


def derivative(scores: dict[int, float], node: int) -> float:
    return scores.get(node, 0.0) - scores.get(node - 1, 0.0)


def flag_jumps(scores: dict[int, float], threshold: float) -> list[int]:
    """Scores can only jump at a node that has one."""
    return [node for node in scores if derivative(scores, node) > threshold]
