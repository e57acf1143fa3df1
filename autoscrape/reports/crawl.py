"""What a crawl gave, by site: as a table for the terminal and as a page."""

from __future__ import annotations

from rich import box
from rich.table import Table
from rich.text import Text

from autoscrape.crawling.summary import SiteSummary
from autoscrape.reports.html import render

_BOOKKEEPING = ("url", "role", "confidence", "page_url", "site", "scraped_at", "parent_url")


def _fields(summaries: list[SiteSummary]) -> list[str]:
    seen = dict.fromkeys(
        name for summary in summaries for sample in summary.samples for name in sample
    )
    counted = (
        name[6:] for summary in summaries for name in summary.counts if name.startswith("field ")
    )
    return [name for name in seen | dict.fromkeys(counted) if name not in _BOOKKEEPING]


def summary_table(summaries: list[SiteSummary], noun: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("site", no_wrap=True)
    for heading in ("pages", noun, "confidence"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("% filled, or why nothing")
    fields = _fields(summaries)
    for summary in summaries:
        filled = ", ".join(
            f"{name}\xa0{summary.filled(name)}" for name in fields if summary.filled(name)
        )
        note = Text(summary.cause, "red") if summary.cause else Text(filled)
        for warning in summary.warnings:
            note.append(f"\n{warning}", "yellow")
        table.add_row(
            Text(summary.site), str(summary.pages), str(summary.items), summary.confidence, note
        )
    return table


def summary_page(summaries: list[SiteSummary], noun: str) -> str:
    return render("crawl.html", summaries=summaries, noun=noun, fields=_fields(summaries))
