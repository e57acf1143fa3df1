"""Which runs a report of changes covers, and which sites they left incomplete."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from autoscrape.catalogue.history import History

NIGHT = timedelta(hours=12)
_RUNS = """
SELECT site, run, origin, token, trouble, started_at, at
FROM site_runs JOIN runs ON id = run ORDER BY site, serial DESC"""


class WrittenRun(NamedTuple):
    site: str
    run: int
    origin: str
    token: str | None
    trouble: str | None
    started_at: str
    at: str


class Period(NamedTuple):
    since: str | None
    runs: list[WrittenRun]
    incomplete: dict[str, str]  # It gives the trouble of each site whose last run had some.

    def remarks(self) -> Iterator[str]:
        if self.runs:
            began, ended = min(r.started_at for r in self.runs), max(r.at for r in self.runs)
            runs, sites = (len({getattr(r, n) for r in self.runs}) for n in ("run", "site"))
            yield f"From {_shown(began)} to {_shown(ended)} UTC; runs: {runs}, sites: {sites}."
        else:
            yield "No run has finished in this time."
        for site, trouble in sorted(self.incomplete.items()):
            yield f"{site} is incomplete: {trouble}."


def period(history: History, since: str | None = None) -> Period:
    """Without `since`, it is the last night: shards and reruns are runs of their own."""
    latest = history.rows("SELECT max(started_at) FROM runs")[0][0]
    found = Period(since, [], {})
    with history.failures_named():
        written = map(WrittenRun._make, history.db.execute(_RUNS))
        for site, group in groupby(written, lambda run: run.site):
            runs = [*group]
            last = _last_night(runs) if _is_recent(runs[0].at, latest) else []
            found.runs.extend(reversed([r for r in runs if r.at >= since] if since else last))
            troubles = {run.origin: run.trouble for run in reversed(last)}
            if trouble := next(filter(None, troubles.values()), None):
                found.incomplete[site] = trouble
    for site, began in history.rows("SELECT site, started_at FROM pending JOIN runs ON id = run"):
        if _is_recent(began, latest):
            found.incomplete[site] = f"its run of {_shown(began)} UTC has not finished"
    return found


def _last_night(runs: list[WrittenRun]) -> list[WrittenRun]:
    """Given a site's runs, the newest first, return those since the last one like it.

    A run that had to be repeated or continued belongs to the same night.
    """
    last = runs[0]
    for count, run in enumerate(runs[1:], 1):
        is_redone = run.trouble or (run.token and run.token == last.token)
        if run.origin == last.origin and not (is_redone and _is_recent(run.at, last.started_at)):
            return runs[:count]
    if runs[1:] and _is_recent(runs[1].at, last.started_at):
        return [last, *_last_night(runs[1:])]
    return [last]


def _is_recent(moment: str, present: str) -> bool:
    return datetime.fromisoformat(present) - datetime.fromisoformat(moment) < NIGHT


def _shown(moment: str) -> str:
    return moment[:16].replace("T", " ")
