"""How sites get to workers. Here they are split among the processes of one machine."""

from __future__ import annotations

from collections import defaultdict

from autoscrape.urls.site import Site

Batch = tuple[Site, ...]


def split(sites: list[Site], count: int) -> list[Batch]:
    """Keep the sites of one domain together, since they may share a server."""
    by_domain = defaultdict(list)
    for site in sites:
        by_domain[site.domain].append(site)
    groups = list(by_domain.values())
    return [
        tuple(site for group in groups[n::count] for site in group)
        for n in range(min(count, len(groups)))
    ]


class Batches:
    def __init__(self, batches: list[Batch]) -> None:
        self._waiting, self.unfinished = list(batches), set(batches)

    def take(self) -> Batch | None:
        return self._waiting.pop(0) if self._waiting else None

    def finish(self, batch: Batch) -> None:
        self.unfinished.discard(batch)

    def rounds(self) -> int:
        """Return how many batches each worker has yet to crawl, its present one included."""
        return 1

    def tend(self) -> None:
        """It is called often, so that a subclass can keep in touch with other machines."""

    def close(self) -> None:
        """It is called once, after the workers have ended."""
