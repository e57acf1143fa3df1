"""`autoscrape changes`"""

from __future__ import annotations

import re
from argparse import Namespace
from contextlib import closing, suppress
from datetime import date, datetime, timezone
from pathlib import Path

from rich.console import Console

from autoscrape import exporters
from autoscrape.catalogue.changes import FIELDS, changes
from autoscrape.catalogue.history import History
from autoscrape.catalogue.period import Period, period
from autoscrape.cli import INCOMPLETE
from autoscrape.errors import AutoscrapeError
from autoscrape.reports.changes import change_tables, changes_page, plain_text
from autoscrape.tables.whole_files import writing_whole

_FORMATS = ("csv", "xlsx", "jsonl", "json", "html")
_SPELLINGS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def run(arguments: Namespace) -> int:
    since, output = arguments.since and _moment(arguments.since), arguments.output
    with closing(History(arguments.history, writes=False)) as history:
        covered = period(history, since)
        console = Console(stderr=bool(output))
        console = console if console.is_terminal else Console(stderr=bool(output), width=300)
        if output:
            _export(output, history, covered)
        else:
            for table in change_tables(changes(history, covered)):
                console.print(table)
    for remark in covered.remarks():
        console.print(plain_text(remark))
    return INCOMPLETE if covered.incomplete else 0


def _export(output: Path, history: History, covered: Period) -> None:
    if (form := output.suffix.lower()[1:]) not in _FORMATS:
        raise AutoscrapeError(f"-O takes {', '.join('.' + f for f in _FORMATS)}, not {output}")
    if output.resolve() == history.path.resolve():
        raise AutoscrapeError(f"-O would overwrite the history {output}: choose another name")
    with writing_whole(output) as part:
        _write(part, form, history, covered)


def _write(path: Path, form: str, history: History, covered: Period) -> None:
    with path.open("wb") as file:
        if form == "html":
            file.writelines(piece.encode() for piece in changes_page(history, covered))
            return
        exporter = exporters._BY_FORMAT[form](file, fields_to_export=list(FIELDS))
        exporter.start_exporting()
        is_empty = True
        for change in changes(history, covered):
            is_empty = False
            exporter.export_item(change.row())
        if is_empty and isinstance(exporter, exporters.CsvItemExporter):
            exporter.csv_writer.writerow(FIELDS)
        exporter.finish_exporting()


def _moment(text: str) -> str:
    """In UTC, as the history's times are."""
    with suppress(ValueError):
        given = datetime.fromisoformat(text.strip().replace("Z", "+00:00"))
        given = given.astimezone(timezone.utc) if given.tzinfo else given
        return given.replace(tzinfo=None).isoformat(timespec="seconds")
    words, days = " ".join(re.findall(r"[^\W年月日]+", text)), set[date]()
    for spelling in _SPELLINGS:
        with suppress(ValueError):
            if not ("." in text and spelling == "%m %d %Y"):  # dots put the day first
                days.add(datetime.strptime(words, spelling).date())
    if len(days) != 1:
        problem = f"may mean {' or '.join(map(str, sorted(days)))}" if days else "is not a date"
        raise AutoscrapeError(f"--since {text!r} {problem}: write it as YYYY-MM-DD")
    return days.pop().isoformat()
