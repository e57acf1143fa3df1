"""What a crawl gave, by site: as a table for the terminal, as a page and as JSON."""

from __future__ import annotations

import json

from rich import box
from rich.table import Table
from rich.text import Text

from autoscrape.crawling.results.summary import SiteSummary
from autoscrape.reports.html import render


def _notes(summary: SiteSummary) -> list[str]:
    failed = [f"{cause}\xa0{count}" for cause, count in summary.failures.items()]
    account = summary.account
    notes = {
        "account": [str(account)] if summary.is_shop and summary.found else [],
        "failed requests": failed,
        "caps hit": summary.caps,
        "never filled": summary.never_filled,
    }
    return [f"{heading}: {', '.join(parts)}" for heading, parts in notes.items() if parts]


def summary_table(summaries: list[SiteSummary], noun: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("site", no_wrap=True)
    for heading in ("pages", noun, "confidence"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("% filled, or why nothing")
    for summary in summaries:
        shares = ((name, summary.filled(name)) for name in summary.fields)
        filled = ", ".join(f"{name}\xa0{share}" for name, share in shares if share)
        note = Text(summary.cause, "red") if summary.cause else Text(filled)
        for line in _notes(summary):
            note.append(f"\n{line}", "dim")
        for _, message in summary.warnings:
            note.append(f"\nwarning: {message}", "yellow")
        table.add_row(
            Text(summary.site), str(summary.pages), str(summary.items), summary.confidence, note
        )
    return table


def summary_page(summaries: list[SiteSummary], noun: str) -> str:
    filled = (name for summary in summaries for name in summary.fields if summary.filled(name))
    return render(
        "crawl.html", summaries=summaries, noun=noun, fields=[*dict.fromkeys(filled)], notes=_notes
    )


def summary_json(summaries: list[SiteSummary], _noun: str) -> str:
    sites = [
        {
            "site": summary.site,
            "pages": summary.pages,
            "items": summary.items,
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
