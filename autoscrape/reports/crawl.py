"""What a crawl gave, by site: in lines for the terminal, as a page and as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from rich.text import Text

from autoscrape.catalogue.sightings import now
from autoscrape.crawling.results.summary import SiteSummary
from autoscrape.reports.html import Cell, Total, render
from autoscrape.reports.wording import moment, plain_text

_FEW_SITES = 5  # Of more, the healthy ones get no line.
_SAMPLED = ("price", "regular_price", "currency", "availability", "sku", "brand", "date_published")


def _state(summary: SiteSummary) -> str:
    return "incomplete" if summary.trouble else "warnings" if summary.warnings else "healthy"


def _worst_first(summaries: list[SiteSummary]) -> list[SiteSummary]:
    return sorted(summaries, key=lambda summary: (not summary.trouble, not summary.warnings))


def _outcome(summary: SiteSummary, noun: str) -> str:
    if summary.cause:
        return f"no {noun}: {summary.cause}"
    if not (summary.is_shop and summary.found):
        return f"{summary.items} {noun}"
    return str(summary.account) + f"; {summary.confirmed} by their cards" * bool(summary.confirmed)


def summary_lines(summaries: list[SiteSummary], noun: str) -> Iterator[Text]:
    for summary in reversed(_worst_first(summaries[::-1])):
        if _state(summary) != "healthy" or len(summaries) <= _FEW_SITES:
            style = "red" if summary.trouble else ""
            yield plain_text(f"{summary.site}: {_outcome(summary, noun)}", style)
        for _, message in summary.warnings:
            yield Text("  ") + plain_text(f"warning: {message}", "yellow")
    items, healthy = sum(s.items for s in summaries), [*map(_state, summaries)].count("healthy")
    yield Text(f"{items:,} {noun}; {healthy} of {len(summaries)} sites are healthy.")


def summary_page(summaries: list[SiteSummary], noun: str) -> str:
    summaries, states = _worst_first(summaries), [*map(_state, summaries)]
    began = min((summary.began_at for summary in summaries), default=now())
    sites = {"site": "", "state": "short", noun: "number", "pages": "number"}
    sites |= {"account": "wide", "fields filled": "wide"}
    problems = {"site": "", "cause": "short", "page": "wide", "effect": "short"}
    samples = {"site": "", "item": "wide", "values": "wide"}
    return render(
        "report.html",
        title="Health of the crawl",
        remarks=[f"From {moment(began)} to {moment(now())}."],
        alerts=[f"{s.site}: {warning.message}" for s in summaries for warning in s.warnings],
        counts=[
            Total(sum(summary.items for summary in summaries), noun),
            Total(states.count("incomplete"), "sites incomplete", "against"),
            Total(states.count("warnings"), "with warnings", "doubt"),
            Total(states.count("healthy"), "healthy", "for"),
        ],
        tables=[
            ("Sites", sites, [_site_row(summary, noun) for summary in summaries]),
            ("Problems", problems, [row for s in summaries for row in _problem_rows(s)]),
            ("Samples", samples, [_sample_row(s, item) for s in summaries for item in s.samples]),
        ],
    )


def _site_row(summary: SiteSummary, noun: str) -> list[Cell]:
    state = _state(summary)
    shares = ((name, summary.filled(name)) for name in summary.fields)
    filled = ", ".join(f"{name}\xa0{share}%" for name, share in shares if share)
    return [
        Cell(summary.site),
        Cell(state, style={"incomplete": "against", "warnings": "doubt"}.get(state, "for")),
        Cell(f"{summary.items:,}", summary.items),
        Cell(f"{summary.pages:,}", summary.pages),
        Cell(_outcome(summary, noun), note=summary.trouble),
        Cell(filled, note=summary.confidence and f"mean confidence {summary.confidence}"),
    ]


def _problem_rows(summary: SiteSummary) -> Iterator[list[Cell]]:
    lost = {*summary.lost}
    for problem in dict.fromkeys([*summary.lost, *summary.problems]):
        effect = (
            Cell("lost", style="against") if problem in lost else Cell("no loss", style="quiet")
        )
        url = Cell(problem.url, url=problem.url)
        yield [Cell(summary.site), Cell(problem.cause.value), url, effect]


def _sample_row(summary: SiteSummary, item: dict[str, Any]) -> list[Cell]:
    url = str(item.get("url") or "")
    values = ", ".join(f"{name} {item[name]}" for name in _SAMPLED if item.get(name))
    name = str(item.get("name") or item.get("headline") or url)
    return [Cell(summary.site), Cell(name, url=url), Cell(values)]


def summary_json(summaries: list[SiteSummary], _noun: str) -> str:
    sites = [
        {
            "site": summary.site,
            "pages": summary.pages,
            "items": summary.items,
            "confirmed_by_cards": summary.confirmed,
            "incomplete": summary.trouble or None,
            "account": summary.account.figures,
            "warnings": [warning._asdict() for warning in summary.warnings],
            "problems": [{"url": p.url, "cause": p.cause.value} for p in summary.problems],
            "failed_requests": summary.failures,
            "caps_hit": summary.caps,
            "never_filled": summary.never_filled,
            "filled": {name: summary.filled(name) for name in summary.fields},
        }
        for summary in summaries
    ]
    return json.dumps({"sites": sites}, ensure_ascii=False, indent=1) + "\n"
