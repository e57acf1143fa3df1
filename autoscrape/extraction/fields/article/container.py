"""The element that holds an article's body: the most text in the fewest tags."""

from __future__ import annotations

from collections.abc import Iterator

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.article.body_labels import lines_in_body
from autoscrape.extraction.fields.article.story import holds_later_story, is_in_later_story
from autoscrape.extraction.fields.shared.agreement import f1
from autoscrape.extraction.fields.shared.definition import Field, Question
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.signals.lines import lines_of, prose_totals
from autoscrape.extraction.signals.priors import alike
from autoscrape.extraction.voting.block_votes import BLOCK_SIZES, block_vote
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale, share
from autoscrape.extraction.voting.voters import own_votes, position

_MAX_CONTAINERS = 16
_STRAY_COST = 0.5  # of a lost line's: stray lines can still be voted out
_LEAST_QUALITY, _QUALITY_SLACK = 0.3, 0.02  # F1 of a right container, and its gap to the best


@memoized
def _containers(extractor: Extractor) -> list[Candidate[int]]:
    page, tree = extractor.page, extractor.tree
    total, direct = prose_totals(page)
    anchor, lines = anchor_of(extractor, "news"), lines_of(page)
    seeds = sorted(direct, key=lambda node: -direct[node])[:4]
    first = next((line for line in lines if line.weight and line.node > anchor), None)
    seeds += [or_root(tree.parents[first.node]), first.node] if first else []
    chosen: dict[tuple[int, int], int] = {}  # wrappers with the same text stand once
    for seed in seeds:
        steps = 0
        for node in tree.lineage(seed):
            if tree.span(node) not in chosen:
                chosen[tree.span(node)] = node
                if (steps := steps + 1) == 5:
                    break
    summary = page.markup.first("articlebody", "og:description", "description")[:40]
    summary_at = tree.text.find(summary) if len(summary) > 15 else -1
    teasers = [line for line in lines if line.teaser]
    candidates = []
    for (start, stop), node in list(chosen.items())[:_MAX_CONTAINERS]:
        prose, tags = total.get(node, 0), tree.size(node)
        wrappers = [a for a in tree.lineage(node) if tree.length(a) == stop - start][:4]
        richest = max((total.get(child, 0) for child in tree.children(node)), default=0)
        outer = total.get(tree.parents[wrappers[-1]], prose)
        signals = [
            "stands",
            *share("of the prose", prose / max(total.get(0, 0), 1)),
            *share("of the parent's", prose / max(outer, 1)),
            *share("in one child", richest / max(prose, 1)),
            *share(
                "teasers", sum(t.weight for t in teasers if start <= t.start < stop) / max(prose, 1)
            ),
            *share("direct", direct.get(node, 0) / max(prose, 1)),
            *share("prose", prose / max(len(tree.text[start:stop].encode()), 1)),
            *scale("size", prose // 128),
            *scale("text a tag", (stop - start) // tags),
            *scale("text a link", (stop - start) // (1 + tree.count(node, tree.by_tag["a"])) // 16),
            *indicators(
                later_story=is_in_later_story(extractor, node),
                holds_later_story=holds_later_story(extractor, node),
                most_direct=node == seeds[0],
                holds_most_direct=tree.contains(node, seeds[0]),
                holds_headline=tree.contains(node, anchor),
                holds_first=first and tree.contains(node, first.node),
                holds_summary=start <= summary_at < stop,
                marked=any(page.markup.properties.get(w) == "articlebody" for w in wrappers),
            ),
            *(
                f"holds <{t}>"
                for t in ("nav", "aside", "footer", "form", "article")
                if tree.count(node, tree.by_tag[t]) > (tree.tags[node] == t)
            ),
            *position(page, node, anchor),
        ]
        votes = [
            *own_votes(extractor.page, node),
            Vote(NOWHERE, "container", signals),
            block_vote(extractor, "news", node, anchor),
        ]
        candidates.append(Candidate(node, node, node, votes))
    return candidates


def _ask(extractor: Extractor, labels: list[str]) -> Iterator[Question]:
    tree, lines = extractor.tree, lines_of(extractor.page)
    verdicts = lines_in_body(extractor.page, labels)
    total = sum(size for size, held in verdicts if held)

    def quality(node: int) -> float:
        start, stop = tree.span(node)
        inside = [v for line, v in zip(lines, verdicts, strict=True) if start <= line.start < stop]
        right = sum(size for size, held in inside if held)
        return f1(right, _STRAY_COST * (sum(size for size, _ in inside) - right), total - right)

    qualities = {c.node: quality(c.node) for c in _containers(extractor)}
    good = max(_LEAST_QUALITY, max(qualities.values(), default=0.0) - _QUALITY_SLACK)
    yield Question((), lambda candidate: qualities[candidate.node] > good, True)


CONTAINER = Field(
    name="container",
    nominate=_containers,
    holder="article",
    attribute="",
    shown_as="body",
    label="body",
    ask=_ask,
    weighs_tags=False,
    ignored_signals=BLOCK_SIZES,
    priors={
        "self": {"comment": -3},
        "region": {"comment": -2},
        "container": alike(-1, "0.1 0.3 0.5", "teasers>")
        | {"later_story": -8, "holds_later_story": -6},
    },
)
