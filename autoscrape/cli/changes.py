"""`autoscrape changes`"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from pathlib import Path

from autoscrape.catalogue.changes import FIELDS, Change, changes
from autoscrape.catalogue.history import History
from autoscrape.catalogue.period import Period, period
from autoscrape.cli import INCOMPLETE, complain, output
from autoscrape.comparing import decisions
from autoscrape.comparing.catalogue import read_catalogue
from autoscrape.comparing.matching import match_all
from autoscrape.comparing.offers import offers_in
from autoscrape.reports.changes import change_tables, changes_page
from autoscrape.reports.wording import plain_text, printable


def run(arguments: Namespace) -> int:
    since, path = arguments.since and output.moment_of(arguments.since), arguments.output
    inputs = {
        Path(arguments.history): "the history",
        Path(arguments.catalogue or ""): "the catalogue",
    }
    form = path and output.checked_form(path, (*output.TABLES, "html"), inputs)
    console, recipients = output.console_for(is_aside=bool(path)), []
    if arguments.notify:
        from autoscrape.reports.alerts import Recipient  # It needs an extra.

        recipients = [*map(Recipient, dict.fromkeys(arguments.notify))]
    with closing(History(arguments.history, writes=bool(recipients), creates=False)) as history:
        covered = period(history, since)
        chosen = _Selection(history, covered, arguments)
        if form == "html":
            output.write_page(path, changes_page(history, covered, chosen))
        elif form:
            output.write_rows(path, FIELDS, map(Change.row, chosen))
        else:
            for table in change_tables(iter(chosen)):
                console.print(table)
        failed = [r.scheme for r in recipients if not r.tell(history, covered, chosen)]
    for remark in covered.remarks():
        console.print(plain_text(remark))
    if failed:
        return complain(
            f"could not deliver to the {', '.join(failed)} address: the next run tries again"
        )
    return INCOMPLETE if covered.incomplete else 0


class _Selection:
    """The changes that the options ask for. It can be gone through several times."""

    def __init__(self, history: History, covered: Period, arguments: Namespace) -> None:
        self._history, self._period, self._kinds = history, covered, arguments.only
        self._least: tuple[Decimal, bool] = arguments.min_change or (Decimal(0), False)
        self._products = self._matched(arguments.catalogue) if arguments.catalogue else None

    def _matched(self, path: Path) -> set[int]:
        catalogue, history = read_catalogue(path), self._history
        for warning in catalogue.warnings:
            complain(printable(warning))
        decided = decisions.by_offer(decisions.stored_in(history))
        found = match_all(catalogue.products, offers_in(history, with_gone=True), decided)
        return {m.offer.product for matches in found.values() for m in matches if m.is_sure}

    def __iter__(self) -> Iterator[Change]:
        return filter(self._is_wanted, changes(self._history, self._period))

    def _is_wanted(self, change: Change) -> bool:
        if isinstance(change.old, Decimal) and isinstance(change.new, Decimal):
            least, is_percent = self._least
            if abs(change.new - change.old) < (least * change.old / 100 if is_percent else least):
                return False
        is_ours = self._products is None or change.product in self._products
        return is_ours and (not self._kinds or change.kind in self._kinds)
