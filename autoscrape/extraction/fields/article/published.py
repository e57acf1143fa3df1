"""An article's publication date."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from autoscrape.extraction.document.markup import Claim
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.shared.agreement import identical
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.signals.priors import says
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.dates import find_dates
from autoscrape.extraction.text.labels import each
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.extraction.voting.block_votes import BLOCK_SIZES, block_vote
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale, words
from autoscrape.extraction.voting.voters import claim_vote, own_votes, position

_DATE_KEY = re.compile(any_of("keys", "dates"))
_UPDATE_KEY = re.compile(any_of("keys", "updates"), re.I)
_URL_DATE = re.compile(r"(?<!\d)(20\d\d)[/-]?([01]\d)[/-]?([0-3]\d)")
_COMPACT_DATE = re.compile(r"^(20\d\d)([01]\d)([0-3]\d)")
_MAX_SEEN = 12

_Entry = tuple[date, str, int, list[Vote]]  # the day, its source, its node, its votes


def _dates(extractor: Extractor) -> list[Candidate[str]]:
    entries = [*_claimed_dates(extractor.page), *_shown_dates(extractor)]
    sources: dict[date, set[str]] = defaultdict(set)
    for day, source, _, _ in entries:
        sources[day].add(source)
    trusted = [day for day, source, _, _ in entries if source not in ("far", "state")]
    candidates = []
    for day, source, node, votes in entries:
        signals = [
            "stands",
            source,
            *("also " + other for other in sorted(sources[day] - {source})),
        ]
        signals += indicators(
            earliest=trusted and day == min(trusted), latest=trusted and day == max(trusted)
        )
        candidates.append(
            Candidate(day.isoformat(), day, node, [*votes, Vote(NOWHERE, "value", signals)])
        )
    return candidates


def _claimed_dates(page: Page) -> Iterator[_Entry]:
    keys = [key for key in page.markup.claims if _DATE_KEY.search(key)]
    claims = [
        *(claim for key in keys for claim in page.markup.find(key)[:2]),
        *page.state.find("date")[:3],
    ]
    if in_url := _URL_DATE.search(urls.split(page.url).path):
        claims.append(Claim("url", "-".join(in_url.groups()), "url"))
    for claim in claims[:40]:
        text = _COMPACT_DATE.sub(r"\1-\2-\3 ", claim.value[:60])
        if dated := next(find_dates(text, page.language), None):
            source = claim.source if claim.source in ("state", "url") else "markup"
            source = "update" if _UPDATE_KEY.search(claim.key) else source
            vote = claim_vote(claim, *indicators(published="publi" in claim.key.lower()))
            yield dated.day, source, NOWHERE, [vote]


def _shown_dates(extractor: Extractor) -> Iterator[_Entry]:
    page, tree, anchor = extractor.page, extractor.tree, anchor_of(extractor, "news")
    text, anchor_run = tree.text, tree.first_runs[or_root(anchor)]
    found = [
        (dated, tree.run_nodes[tree.run_at(dated.start)])
        for dated in find_dates(text, page.language)
    ]
    for node in tree.by_tag["time"][:40]:
        start, stop = tree.span(node)
        for dated in find_dates(tree.get(node, "datetime")[:40], page.language):
            found.append(
                (dated._replace(start=start, stop=max(stop - 1, start), form="datetime"), node)
            )
    found.sort(key=lambda pair: abs(tree.run_at(pair[0].start) - anchor_run - 3))
    for rank, (dated, node) in enumerate(found[:_MAX_SEEN]):
        run = min(tree.run_at(dated.start), len(tree.runs) - 1)
        if run < 0:
            continue
        start = max(dated.start - 22, 0)
        label = page.hits_between(start, dated.start)[-1:]
        before = ["says " + concept for *_, concepts in label for concept in concepts]
        after = page.concepts_between(dated.stop, dated.stop + 12)
        place = [dated.form, *position(page, node, anchor), *scale("rank", rank)]
        place += scale("run", (len(tree.runs[run]) - dated.stop + dated.start) // 16)
        votes = [
            *own_votes(extractor.page, node),
            Vote(node, "before", before + words(text[start : dated.start])[-1:]),
            Vote(node, "after", ["says " + concept for concept in after]),
            Vote(NOWHERE, "position", place),
            block_vote(extractor, "news", node, anchor),
        ]
        yield dated.day, "near" if abs(run - anchor_run) < 20 else "far", node, votes


def _as_day(text: str) -> list[str]:
    readings = find_dates(text, "de")  # dots mean that the day comes first
    days = {dated.day for dated in readings if dated.form != "other order" or "." not in text}
    if len(days) != 1:
        problem = "ambiguous" if days else "not a date"
        raise ValueError(f"{text!r} is {problem}: write it as YYYY-MM-DD")
    return [days.pop().isoformat()]


DATE_PUBLISHED = Field(
    name="date_published",
    nominate=_dates,
    holder="article",
    read_label=each(_as_day),
    agrees=identical,
    thresholds=(0.25, 0.7),
    ignored_signals=BLOCK_SIZES,
    priors={
        "before": says(2, "published") | says(-2, "updated"),
        "value": {"update": -1},
    },
)
