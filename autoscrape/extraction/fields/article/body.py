"""An article's body: each line in or by the container stands for inclusion."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from autoscrape.extraction.blocks.cards import shape_of
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.article.body_labels import lines_in_body, shingles
from autoscrape.extraction.fields.article.container import CONTAINER
from autoscrape.extraction.fields.article.story import is_in_later_story
from autoscrape.extraction.fields.shared.agreement import Tally, tally_overlap
from autoscrape.extraction.fields.shared.definition import Field, Question, yes_or_no
from autoscrape.extraction.fields.shared.name import HEADLINE, anchor_of
from autoscrape.extraction.signals.lines import Line, lines_of, prose_totals
from autoscrape.extraction.signals.priors import alike, says
from autoscrape.extraction.text.normalising import tidy
from autoscrape.extraction.voting.election import Candidate, Vote, motion
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, offset, scale, share, words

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


@memoized
def frame_of(extractor: Extractor) -> _Frame:
    page, tree, lines = extractor.page, extractor.tree, lines_of(extractor.page)
    leader = extractor.elect(CONTAINER).best_seen()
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
    after_headline = tree.span(or_root(anchor_of(extractor, "news")))[0]
    first = next((i for i, line in enumerate(lines) if line.start >= after_headline), inside[0])
    first = min(max(first, inside[0] - 4 * _MARGIN), inside[0])
    return _Frame(
        node,
        range(first, min(inside[-1] + 1 + _MARGIN, len(lines))),
        range(prose[0], prose[-1] + 1),
        shapes,
        max(shapes.total(), 1),
        Counter(line.text for line in lines),
        extractor.elect(HEADLINE).value or "",
        anchor_of(extractor, "news"),
    )


def _motion(extractor: Extractor, index: int) -> list[Candidate[bool]]:
    page, tree, frame = extractor.page, extractor.tree, frame_of(extractor)
    lines, looks = lines_of(page), _line_looks(extractor)
    line = lines[index]
    inside = tree.contains(frame.node, line.node)
    votes = [
        Vote(line.node, "self" if inside else "outside", looks[index]),
        Vote(line.node, "text", _wording(page, line)),
        Vote(NOWHERE, "position", _place(page, frame, index, line)),
        Vote(NOWHERE, "position", indicators(later_story=is_in_later_story(extractor, line.node))),
        *_holders(extractor, line.node),
    ]
    if line.inner != line.node:
        votes.append(
            Vote(line.inner, "inner", (f"<{tree.tags[line.inner]}>", *page.hints(line.inner)))
        )
    for relation, other in (("previous", index - 1), ("next", index + 1)):
        if other in looks:
            votes.append(Vote(lines[other].node, relation, looks[other]))
    if heading := _headings(extractor).get(index):
        votes.append(heading)
    return motion(line.node, votes)


def _place(page: Page, frame: _Frame, index: int, line: Line) -> list[str]:
    inside, prose = page.tree.contains(frame.node, line.node), frame.prose
    signals = [
        "stands",
        "inside" if inside else "above" if line.node < frame.node else "below",
        *share("usual shape", frame.shapes[shape_of(page, line.node)] / frame.weight * 2),
        *indicators(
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


@memoized
def _line_looks(extractor: Extractor) -> dict[int, list[str]]:
    """Of the lines that stand, and of their neighbours."""
    page, standing = extractor.page, frame_of(extractor).lines
    lines = lines_of(page)
    indexes = range(max(standing.start - 1, 0), min(standing.stop + 1, len(lines)))
    return {index: _look_of(page, lines[index]) for index in indexes}


def _look_of(page: Page, line: Line) -> list[str]:
    return [
        f"<{page.tree.tags[line.node]}>",
        *scale("length", len(line.text.encode()) // 16),
        *share("linked", line.linked),
        *indicators(
            sentence=line.text.endswith(_SENTENCE_ENDS),
            colon=line.text.endswith(":"),
            mail="@" in line.text,
            teaser=line.teaser,
        ),
    ]


def _holders(extractor: Extractor, node: int) -> list[Vote]:
    """The line's own tag, and the box that it stands in."""
    page, tree = extractor.page, extractor.tree
    own = [Vote(node, "holder", page.names(node))]
    if tree.ends[node] > node + 1 and tree.count(node, tree.by_tag["img"]):
        own.append(Vote(node, "holder", ("pictured",)))
    if tree.get(node, "style") or tree.classes(node):
        own.append(Vote(node, "look", indicators(hidden=page.styles.look(node).hidden)))
    if "comment" in page.region(node) and "comment" not in page.region(frame_of(extractor).node):
        own.append(Vote(NOWHERE, "region", ("among comments",)))
    return own + _box(extractor, or_root(tree.parents[node]))


@memoized
def _box(extractor: Extractor, node: int) -> list[Vote]:
    """The tags between a line and the container, such as a figure or a box of related links."""
    page, tree, top = extractor.page, extractor.tree, frame_of(extractor).node
    total, _ = prose_totals(page)
    names, box, levels = dict[str, None](), NOWHERE, 0
    for holder in islice(tree.lineage(node), 10):
        if tree.contains(holder, top) or 2 * total.get(holder, 0) > total.get(top, 0):
            break
        names.update(dict.fromkeys((f"<{tree.tags[holder]}>", *page.names(holder))))
        box, levels = holder, levels + 1
    if box == NOWHERE:
        return [Vote(NOWHERE, "region", ("unboxed",))]
    signals = [
        *scale("levels", levels),
        *share("box prose", total.get(box, 0) / max(tree.length(box), 1)),
        *scale("box size", tree.length(box) // 64),
        *(
            f"box has <{t}>"
            for t in ("img", "a", "button", "input", "time")
            if tree.count(box, tree.by_tag[t])
        ),
        *indicators(hidden=page.styles.look(node).hidden),
    ]
    return [Vote(NOWHERE, "ancestor", list(names)), Vote(NOWHERE, "region", signals)]


@memoized
def _headings(extractor: Extractor) -> dict[int, Vote]:
    """For each line, what the last subheading says: "Related" ends a body."""
    page, tree, votes, vote = extractor.page, extractor.tree, dict[int, Vote](), None
    lines = lines_of(page)
    for index in frame_of(extractor).lines:
        line = lines[index]
        if len(line.text) < 45 and (
            tree.tags[line.node][0] == "h" or tree.tags[line.inner] in ("b", "strong")
        ):
            concepts = page.concepts_between(line.start, line.start + len(line.text))
            vote = Vote(
                line.node, "heading", ["says " + c for c in concepts] + words(line.text)[:3]
            )
        if vote:
            votes[index] = vote
    return votes


def _text(extractor: Extractor) -> str | None:
    lines = lines_of(extractor.page)
    kept = (lines[i].text for i in frame_of(extractor).lines if extractor.elect(BODY, i).winner)
    return "\n\n".join(filter(None, map(tidy, kept))) or None


def _ask(extractor: Extractor, labels: list[str]) -> Iterator[Question]:
    verdicts, standing = lines_in_body(extractor.page, labels), frame_of(extractor).lines
    total = sum(verdicts[index][0] for index in standing)
    for index in standing:
        size, held = verdicts[index]
        yield yes_or_no((index,), held, 20 * size / total)


def _tally(answer: str | None, labels: list[str]) -> Tally:
    return tally_overlap(shingles(answer or ""), shingles("".join(labels[:1])))


BODY: Field[bool] = Field(
    name="paragraph",
    nominate=_motion,
    holder="article",
    attribute="body",
    shown_as="",
    value=_text,
    label="body",
    ask=_ask,
    figure="body",
    tally=_tally,
    averages_pages=True,
    weighs_tags=False,
    priors={
        "ancestor": alike(-1.5, "<figure> <aside> caption comment related share advert author"),
        "holder": alike(-1.5, "caption comment related share advert author"),
        "self": {"<figcaption>": -2, "teaser": -2},
        "outside": {"teaser": -3},
        "region": {"among comments": -4},
        "text": {
            **says(-1.5, "notice read_more"),
            **{"opens with notice": -4, "opens with read_more and links": -4},
            "opens with related and links": -4,
        },
        "position": {"is_headline": -3, "later_story": -8},
    },
)
