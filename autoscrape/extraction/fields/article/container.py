"""The element that holds an article's body: the most text in the fewest tags."""

from __future__ import annotations

from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.article.lines import lines_of, prose_totals
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.voting.block_votes import block_vote
from autoscrape.extraction.voting.election import Candidate, Vote, contest
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale, share
from autoscrape.extraction.voting.voters import own_votes, position

_MAX_CONTAINERS = 16


@contest
def container(extractor: Extractor) -> list[Candidate]:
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
        prose, tags = total.get(node, 0), tree.ends[node] - node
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
            *own_votes(extractor, node),
            Vote(NOWHERE, "container", signals),
            block_vote(extractor, "news", node, anchor),
        ]
        candidates.append(Candidate(node, node, node, votes))
    return candidates
