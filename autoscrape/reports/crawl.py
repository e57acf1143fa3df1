"""What a crawl gave, by site: as a table for the terminal and as a page."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from autoscrape.reports.html import render

# In order of how well each explains an empty site.
_CAUSES = {
    "blocked": "blocked",
    "shell": "needs JavaScript",
    "robots": "robots.txt",
    "unreachable": "unreachable",
    "duplicate": "redirects to another site of the list",
    "http_error": "HTTP error",
    "redirected": "redirects to a login or in a loop",
}
_BOOKKEEPING = ("url", "role", "confidence", "page_url", "site", "scraped_at")


@dataclass(frozen=True)
class SiteSummary:
    site: str
    counts: dict[str, int]
    samples: list[dict[str, Any]]

    @property
    def pages(self) -> int:
        return self.counts.get("pages", 0)

    @property
    def items(self) -> int:
        return self.counts.get("items", 0)

    @property
    def confidence(self) -> str:
        return f"{self.counts.get('confidence', 0) / 1000 / self.items:.2f}" if self.items else ""

    def filled(self, field: str) -> int:
        """The percentage of items that have the field."""
        return round(100 * self.counts.get(f"field {field}", 0) / max(self.items, 1))

    @property
    def cause(self) -> str:
        """Why the site gave nothing. A few bad links among many good pages explain nothing."""
        if self.items:
            return ""
        telling = (
            text for name, text in _CAUSES.items() if self.counts.get(name, 0) > self.pages / 3
        )
        return next(telling, "nothing found" if self.pages else "not visited")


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
        table.add_row(
            Text(summary.site), str(summary.pages), str(summary.items), summary.confidence, note
        )
    return table


def summary_page(summaries: list[SiteSummary], noun: str) -> str:
    return render("crawl.html", summaries=summaries, noun=noun, fields=_fields(summaries))
