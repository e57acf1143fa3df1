"""An article's authors."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from autoscrape.extraction.document.markup import Claim
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, Tree, or_root
from autoscrape.extraction.fields.article.body import frame_of
from autoscrape.extraction.fields.article.story import is_in_later_story
from autoscrape.extraction.fields.shared.agreement import Tally, tally_overlap
from autoscrape.extraction.fields.shared.definition import Field, Question
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.signals.lines import lines_of
from autoscrape.extraction.text.labels import as_typed, each
from autoscrape.extraction.text.normalising import SEAM, squash, tidy
from autoscrape.extraction.text.vocabulary import any_of, terms
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, offset, scale
from autoscrape.extraction.voting.voters import claim_vote, neighbour_votes, own_votes, position

_AUTHOR_KEYS = (
    "author creator article:author dc.creator byl og:article:author citation_author".split()
)
_AUTHOR_PAGE = re.compile(any_of("urls", "author pages"))
_PERSON_PAGE = re.compile(f"{_AUTHOR_PAGE.pattern}|{any_of('urls', 'people pages')}")
_NOT_A_NAME = re.compile(r"\S+@\S+|https?://\S+|[(（\[【][^)）\]】]*[)）\]】]")
_NAME_BREAK = re.compile(
    rf"\s*(?:[,;&|/、，·•・／=＝:：\n]|\s(?:[-–—]|{any_of('values', 'conjunctions')})\s)\s*"
)
_NOT_NAMES = frozenset({"byline", "published", "updated"})
_PARTICLES = terms("values", "particles")
# Korean puts the role after the name, Chinese before it, both in the middle of a line.
_HANZI = "[\u4e00-\u9fff]"
_REPORTER = re.compile(
    r"(?<![가-힣])([가-힣]{2,4})[ \x1f]?(?:선임|인턴|객원|전문)?(?:기자|특파원)(?![가-힣])|"
    rf"[记記]者[ ：:\x1f]{{0,2}}({_HANZI}{{2,3}})(?=[\W\d]|[台臺报報电電摄攝文]|$)"
)
_MAX_BYLINES = 24
_UNDER_THE_HEADLINE = 6  # runs


def _name_lists(extractor: Extractor) -> list[Candidate[list[str]]]:
    """A candidate is a whole list of names, as one source gives it."""
    page = extractor.page
    claims: dict[tuple[str, str], list[Claim]] = defaultdict(list)
    for claim in [*page.markup.find(*_AUTHOR_KEYS), *page.state.find("author")[:2]]:
        if not claim.aside and not claim.key.lower().endswith(("id", "url")):
            claims[claim.source, claim.key].append(claim)
    entries: list[tuple[list[str], str, int, list[Vote]]] = []
    for (source, _), group in claims.items():
        names = names_in(page, "\n".join(claim.value for claim in group[:8]))
        entries.append((names, source, NOWHERE, [claim_vote(group[0])]))
    entries += [
        (names_in(page, text), "shown", node, votes) for text, node, votes in _bylines(extractor)
    ]
    keys = [frozenset(map(squash, names)) for names, *_ in entries]
    signed = [
        key
        for key, (*_, votes) in zip(keys, entries, strict=True)
        if key and any("signed" in vote.signals for vote in votes)
    ]
    candidates = []
    for key, (names, source, node, votes) in zip(keys, entries, strict=True):
        if not names:
            continue
        backers = {entry[1] for other, entry in zip(keys, entries, strict=True) if other == key}
        signals = [
            "stands",
            *("also " + other for other in sorted(backers - {source})),
            *scale("names", len(names) - 1),
            *(f"words {min(n, 4)}" for n in sorted({len(name.split()) for name in names})),
            *indicators(
                capitalised=all(
                    name[0].isupper() and name.split()[-1][0].isupper() for name in names
                ),
                short_ideographic=all(len(name) <= 5 and name[0] > "\u3000" for name in names),
                site=any(site in name for name in key for site in page.site_names),
                part_of_another=any(key < other for other in keys),
                against_byline=signed
                and node == NOWHERE
                and names[0] not in page.tree.text
                and key not in signed,
                visible=node == NOWHERE and names[0] in page.tree.text,
                has_concept=any(page.lexicon.concepts(name) for name in names),
            ),
        ]
        candidates.append(Candidate(names, key, node, [*votes, Vote(NOWHERE, "value", signals)]))
    return candidates


def _bylines(extractor: Extractor) -> Iterator[tuple[str, int, list[Vote]]]:
    """Short texts by the headline or at the body's edges that a word or a class marks."""
    page, tree, anchor = extractor.page, extractor.tree, anchor_of(extractor, "news")
    lines, prose = lines_of(page), frame_of(extractor).prose
    if not lines:
        return
    first, last = (tree.run_at(lines[index].start) for index in (prose[0], prose[-1]))
    top = tree.first_runs[or_root(anchor)]
    nearby = {*range(top - 6, top + 25), *range(first - 12, first + 2), *range(last, last + 12)}
    runs = sorted(run for run in nearby if 0 <= run < len(tree.runs))
    runs = [run for run in runs if not is_in_later_story(extractor, tree.run_nodes[run])]
    reported = [(tree.run_nodes[r], tree.runs[r]) for r in runs if _REPORTER.search(tree.runs[r])]
    marked = (text for run in runs if _is_marked(page, run) for text in _texts(tree, run, anchor))
    for node, text in list(dict.fromkeys([*reported[:3], *marked]))[:_MAX_BYLINES]:
        run, href = tree.first_runs[node], f"{tree.get(node, 'href')} {tree.get(node, 'rel')}"
        wording = [*dict.fromkeys("says " + concept for concept in page.lexicon.concepts(text))]
        wording += indicators(to_author=_AUTHOR_PAGE.search(href), reporter=_REPORTER.search(text))
        opens_with_by = any(start == 0 and "byline" in c for start, _, c in page.lexicon.find(text))
        wording += indicators(
            signed=opens_with_by and 0 <= run - top < _UNDER_THE_HEADLINE,
            job_title=_is_job_title(page, text),
        )
        place = [*position(page, node, anchor), *offset("body's end", run - last)]
        votes = [
            *own_votes(extractor.page, node),
            *neighbour_votes(page, run, tree.last_runs[node]),
        ]
        yield text, node, [*votes, Vote(node, "text", wording), Vote(NOWHERE, "position", place)]


def _is_marked(page: Page, run: int) -> bool:
    tree, node, labels = page.tree, page.tree.run_nodes[run], page.mentions["byline"]
    if len(tree.runs[run]) >= 120:
        return False
    link = tree.enclosing(node, "a")
    if link != NOWHERE and _PERSON_PAGE.search(tree.get(link, "href") + tree.get(link, "rel")):
        return True
    return run in labels or run - 1 in labels or "author" in page.region(node)


def _texts(tree: Tree, run: int, headline: int) -> Iterator[tuple[int, str]]:
    """The run, and the short boxes around it, which may hold further names."""
    yield tree.run_nodes[run], tree.runs[run]
    for holder in islice(tree.lineage(tree.run_nodes[run]), 3):
        if tree.length(holder) < 150 and holder != headline:
            yield holder, tree.text[slice(*tree.span(holder))].replace(SEAM, " ").strip()


def names_in(page: Page, byline: str) -> list[str]:
    """The people in a byline, without roles, dates and addresses."""
    if reporters := _REPORTER.findall(byline):
        return list(dict.fromkeys(korean or chinese for korean, chinese in reporters))
    first, *others = _NAME_BREAK.split(_NOT_A_NAME.sub(",", byline))
    byline = ",".join([first, *(part for part in others if not _is_job_title(page, part))])
    for start, stop, concepts in reversed(list(page.lexicon.find(byline))):
        word, opens = byline[start:stop], not byline[:start].rstrip(" ")[-1:].isalpha()
        is_particle = word in _PARTICLES and not opens
        if not is_particle and not _NOT_NAMES.isdisjoint(concepts):
            byline = f"{byline[:start]},{byline[stop:]}"
    parts = (tidy(part).strip(" .-–—") for part in _NAME_BREAK.split(byline))
    names = {squash(part): part for part in parts if _may_be_name(part)}
    return [name for key, name in names.items() if key not in page.site_names][:10]


def _is_job_title(page: Page, text: str) -> bool:
    """As in "Senior Business Correspondent"."""
    hits = page.lexicon.qualifiers.find(text)
    return any("role" in concepts and stop == len(text.rstrip()) for _, stop, concepts in hits)


def _may_be_name(text: str) -> bool:
    is_short = 2 <= len(text) <= 40 and len(text.split()) <= 5
    return is_short and text[0].isalpha() and not any(map(str.isdigit, text))


def _read_label(given: Any) -> list[str]:
    return each(as_typed)(re.split("[;,]", given) if isinstance(given, str) else given)


def _ask(_: Extractor, labels: list[str]) -> Iterator[Question]:
    names = frozenset(map(squash, labels))
    yield Question((), lambda candidate: candidate.key == names, bool(names))


def _tally(answer: list[str] | None, labels: list[str]) -> Tally:
    return tally_overlap(Counter(map(squash, answer or ())), Counter(map(squash, labels)))


AUTHORS = Field(
    name="authors",
    nominate=_name_lists,
    holder="article",
    read_label=_read_label,
    ask=_ask,
    tally=_tally,
    thresholds=(0.2, 0.7),
    priors={"text": {"reporter": 2, "signed": 1, "job_title": -3}, "value": {"against_byline": -4}},
)
