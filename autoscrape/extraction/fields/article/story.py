"""Where the headline's own story ends, on a page that appends further ones in full."""

from __future__ import annotations

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.tree import NOWHERE, Tree
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.signals.lines import prose_totals
from autoscrape.extraction.voting.extractor import Extractor

_LEAST_PROSE = 400  # bytes; less is a standfirst or a teaser
_HEADINGS = ("h1", "h2")


def is_in_later_story(extractor: Extractor, node: int) -> bool:
    return node >= _end_of_story(extractor)


def holds_later_story(extractor: Extractor, node: int) -> bool:
    return node < _end_of_story(extractor) < extractor.tree.ends[node]


@memoized
def _end_of_story(extractor: Extractor) -> int:
    """The first later box that is built like the story's own, with a headline and prose."""
    tree, anchor = extractor.tree, anchor_of(extractor, "news")
    prose, _ = prose_totals(extractor.page)
    story = next((n for n in tree.lineage(anchor) if prose.get(n, 0) > _LEAST_PROSE), NOWHERE)
    for box in tree.by_tag[tree.tags[story]] if story != NOWHERE else ():
        is_later = box >= tree.ends[story] and prose.get(box, 0) > _LEAST_PROSE
        if is_later and _first_class(tree, box) == _first_class(tree, story):
            headings = (h for tag in _HEADINGS for h in tree.inside(box, tree.by_tag[tag])[:1])
            if any(tree.tags[box] == "article" or _looks_like(tree, h, anchor) for h in headings):
                return box
    return len(tree.tags)


def _looks_like(tree: Tree, heading: int, headline: int) -> bool:
    is_same_class = tree.classes(heading) == tree.classes(headline)
    return is_same_class and (bool(tree.classes(heading)) or tree.tags[heading] == "h1")


def _first_class(tree: Tree, node: int) -> list[str]:
    """Without its digits, which may number the story. An `article` needs no name."""
    names = tree.classes(node).split()[:1] if tree.tags[node] != "article" else []
    return [name.rstrip("0123456789") for name in names]
