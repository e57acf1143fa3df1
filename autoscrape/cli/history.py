"""`autoscrape history`"""

from __future__ import annotations

from argparse import Namespace
from contextlib import closing
from pathlib import Path

from autoscrape.catalogue.days import DESCRIPTION, Days
from autoscrape.catalogue.history import History
from autoscrape.cli import output


def run(arguments: Namespace) -> int:
    since = output.moment_of(arguments.since) if arguments.since else ""
    output.checked_form(arguments.output, output.TABLES, {Path(arguments.history): "the history"})
    with closing(History(arguments.history, writes=False)) as history:
        days = Days(history, since)
        output.write_rows(arguments.output, [*DESCRIPTION, *days.days], days.rows())
    return 0
