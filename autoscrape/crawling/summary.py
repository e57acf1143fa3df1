"""What a crawl gave on each site."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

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
