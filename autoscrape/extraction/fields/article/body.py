"""An article's body: each line in or by the container stands for inclusion."""

from __future__ import annotations

from collections import Counter
from itertools import islice
from typing import NamedTuple

from autoscrape.extraction.blocks.cards import shape_of
from autoscrape.extraction.document.memo import remembered
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.article.container import container
from autoscrape.extraction.fields.article.lines import Line, lines_of, prose_totals
from autoscrape.extraction.fields.shared.name import anchor_of, headline
from autoscrape.extraction.text.normalising import tidy
from autoscrape.extraction.voting.election import Candidate, Vote, contest, motion
from autoscrape.extraction.voting.extractor import Reading
from autoscrape.extraction.voting.signals import offset, scale, share, true, words

_SENTENCE_ENDS = tuple('.!?。！？"”」』…')
_MARGIN = 4  # lines outside the container that may still belong, such as a standfirst


class _Frame(NamedTuple):
    """The elected container, as its lines need it."""

    node: int
    lines: range  # those that stand
    prose: range  # from the first to the last line in the usual shape
    shapes: Counter[int]  # the prose in each
    weight: int
    repeats: Counter[str]
    headline: str
    anchor: int


@remembered
def frame_of(reading: Reading) -> _Frame:
    page, tree, lines = reading.page, reading.tree, lines_of(reading.page)
    leader = reading.elect(container).best_seen()
    node = leader.node if leader else 0
    start, stop = tree.span(node)
    inside = [index for index, line in enumerate(lines) if start <= line.start < stop] or [0]
    shapes = Counter[int]()
    for line in lines[inside[0] : inside[-1] + 1]:
        shapes[shape_of(page, line.node)] += line.weight
    usual = max(shapes, key=shapes.__getitem__, default=0)
    prose = [
        i
        for i in inside[: len(lines)]
        if lines[i].weight and shape_of(page, lines[i].node) == usual
    ] or inside
    after_headline = tree.span(max(anchor_of(reading, "news"), 0))[0]
    first = next((i for i, line in enumerate(lines) if line.start >= after_headline), inside[0])
    first = min(max(first, inside[0] - 4 * _MARGIN), inside[0])
    return _Frame(
        node,
        range(first, min(inside[-1] + 1 + _MARGIN, len(lines))),
        range(prose[0], prose[-1] + 1),
        shapes,
        max(shapes.total(), 1),
        Counter(line.text for line in lines),
        reading.elect(headline).value or "",
        anchor_of(reading, "news"),
    )


@contest
def paragraph(reading: Reading, index: int) -> list[Candidate]:
    page, tree, frame = reading.page, reading.tree, frame_of(reading)
    lines, looks = lines_of(page), _line_looks(reading)
    line = lines[index]
    inside = tree.contains(frame.node, line.node)
    votes: list[Vote] = [
        (line.node, "self" if inside else "outside", looks[index]),
        (line.node, "text", _wording(page, line)),
        (NOWHERE, "position", _place(page, frame, index, line)),
        *_holders(reading, line.node),
    ]
    if line.inner != line.node:
        votes.append((line.inner, "inner", (f"<{tree.tags[line.inner]}>", *page.hints(line.inner))))
    for relation, other in (("previous", index - 1), ("next", index + 1)):
        if other in looks:
            votes.append((lines[other].node, relation, looks[other]))
    if heading := _headings(reading).get(index):
        votes.append(heading)
    return motion(line.node, votes)


def _place(page: Page, frame: _Frame, index: int, line: Line) -> list[str]:
    inside, prose = page.tree.contains(frame.node, line.node), frame.prose
    signals = [
        "stands",
        "inside" if inside else "above" if line.node < frame.node else "below",
        *share("usual shape", frame.shapes[shape_of(page, line.node)] / frame.weight * 2),
        *true(
            is_headline=line.text == frame.headline,
            repeated=frame.repeats[line.text] > 1,
            over_headline=line.node < frame.anchor,
        ),
    ]
    if index < prose.start:
        signals += scale("before prose", prose.start - index)
    elif index >= prose.stop:
        signals += scale("after prose", index + 1 - prose.stop)
    else:
        signals += offset("end", -min(prose.stop - index, 8))
        signals += scale("from start", min(index - prose.start, 4))
    return signals


def _wording(page: Page, line: Line) -> list[str]:
    size = len(line.text)
    signals = ["says " + c for c in page.concepts_between(line.start, line.start + size)]
    if signals:
        opening = page.concepts_between(line.start, line.start + 3)
        signals += [f"opens with {c}" + " and links" * (line.linked > 0.3) for c in opening]
    if size > 120:
        signals = ["long " + signal for signal in signals]
    return signals + words(line.text[:20])[:2] if size < 200 else signals


@remembered
def _line_looks(reading: Reading) -> dict[int, list[str]]:
    """Of the lines that stand, and of their neighbours."""
    page, standing = reading.page, frame_of(reading).lines
    lines = lines_of(page)
    indexes = range(max(standing.start - 1, 0), min(standing.stop + 1, len(lines)))
    return {index: _look_of(page, lines[index]) for index in indexes}


def _look_of(page: Page, line: Line) -> list[str]:
    return [
        f"<{page.tree.tags[line.node]}>",
        *scale("length", len(line.text.encode()) // 16),
        *share("linked", line.linked),
        *true(
            sentence=line.text.endswith(_SENTENCE_ENDS),
            colon=line.text.endswith(":"),
            mail="@" in line.text,
            teaser=line.teaser,
        ),
    ]


def _holders(reading: Reading, node: int) -> list[Vote]:
    """The line's own tag, and the box that it stands in."""
    page, tree = reading.page, reading.tree
    own: list[Vote] = [(node, "holder", page.names(node))]
    if tree.ends[node] > node + 1 and tree.count(node, tree.by_tag["img"]):
        own.append((node, "holder", ("pictured",)))
    if tree.get(node, "style") or tree.classes(node):
        own.append((node, "look", true(hidden=page.styles.look(node).hidden)))
    if "comment" in page.region(node) and "comment" not in page.region(frame_of(reading).node):
        own.append((NOWHERE, "region", ("among comments",)))
    return own + _box(reading, max(tree.parents[node], 0))


@remembered
def _box(reading: Reading, node: int) -> list[Vote]:
    """The tags between a line and the container, such as a figure or a box of related links."""
    page, tree, top = reading.page, reading.tree, frame_of(reading).node
    total, _ = prose_totals(page)
    names, box, levels = dict[str, None](), NOWHERE, 0
    for holder in islice(tree.lineage(node), 10):
        if tree.contains(holder, top) or 2 * total.get(holder, 0) > total.get(top, 0):
            break
        names.update(dict.fromkeys((f"<{tree.tags[holder]}>", *page.names(holder))))
        box, levels = holder, levels + 1
    if box == NOWHERE:
        return [(NOWHERE, "region", ("unboxed",))]
    signals = [
        *scale("levels", levels),
        *share("box prose", total.get(box, 0) / max(tree.length(box), 1)),
        *scale("box size", tree.length(box) // 64),
        *(
            f"box has <{t}>"
            for t in ("img", "a", "button", "input", "time")
            if tree.count(box, tree.by_tag[t])
        ),
        *true(hidden=page.styles.look(node).hidden),
    ]
    return [(NOWHERE, "ancestor", list(names)), (NOWHERE, "region", signals)]


@remembered
def _headings(reading: Reading) -> dict[int, Vote]:
    """For each line, what the last subheading says: "Related" ends a body."""
    page, tree, votes, vote = reading.page, reading.tree, dict[int, Vote](), None
    lines = lines_of(page)
    for index in frame_of(reading).lines:
        line = lines[index]
        if len(line.text) < 45 and (
            tree.tags[line.node][0] == "h" or tree.tags[line.inner] in ("b", "strong")
        ):
            concepts = page.concepts_between(line.start, line.start + len(line.text))
            vote = (line.node, "heading", ["says " + c for c in concepts] + words(line.text)[:3])
        if vote:
            votes[index] = vote
    return votes


def body(reading: Reading) -> str | None:
    lines = lines_of(reading.page)
    kept = (lines[i].text for i in frame_of(reading).lines if reading.elect(paragraph, i).winner)
    return "\n\n".join(filter(None, map(tidy, kept))) or None
