"""`autoscrape compare`"""

from __future__ import annotations

from argparse import Namespace
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path

from autoscrape.catalogue.history import History
from autoscrape.cli import complain, output
from autoscrape.comparing import decisions
from autoscrape.comparing.catalogue import Catalogue, read_catalogue
from autoscrape.comparing.comparison import COLUMNS, Comparison, output_names
from autoscrape.comparing.offers import is_history, read_offers
from autoscrape.comparing.rates import read_rates
from autoscrape.errors import AutoscrapeError
from autoscrape.reports import comparison as report
from autoscrape.reports.wording import plain_text, printable


def run(arguments: Namespace) -> int:
    path, sources = arguments.output, arguments.sources
    inputs = dict.fromkeys(sources, "the source")
    inputs |= {getattr(arguments, name) or Path(): f"the {name}" for name in ("catalogue", "rates")}
    if path and path.suffix.lower() != ".xlsx":  # Only a workbook carries the decisions on.
        inputs[arguments.decisions or Path()] = "the decisions"
    form = path and output.checked_form(path, (*output.TABLES, "html"), inputs)
    catalogue = read_catalogue(arguments.catalogue) if arguments.catalogue else None
    if arguments.find is not None:
        catalogue = Catalogue.of_one(arguments.find)
    rates = read_rates(arguments.rates) if arguments.rates else {}
    comparison = Comparison(catalogue, _decisions(arguments, catalogue), rates)
    comparison.run(chain.from_iterable(map(read_offers, sources)))
    if not comparison.sites:
        raise AutoscrapeError(f"there are no offers in {', '.join(map(str, sources))}")

    console = output.console_for(is_aside=bool(path))
    if form == "html":
        output.write_page(path, report.comparison_page(comparison))
    elif form == "xlsx":
        output.write_file(path, partial(report.write_workbook, comparison))
    elif form:
        rows = chain.from_iterable(map(comparison.rows_of, comparison.standings))
        output.write_rows(path, [*comparison.own_columns.values(), *COLUMNS], rows)
    else:
        console.print(report.comparison_table(comparison))
    counts = (f"{t.label}: {t.number:,}" for t in report.totals(comparison) if t.number)
    for line in (*report.remarks(comparison), "; ".join(counts).capitalize() or "No products"):
        console.print(plain_text(line.removesuffix(".") + "."))
    for warning in report.warnings(comparison):
        complain(printable(warning))
    return 0


def _decisions(arguments: Namespace, catalogue: Catalogue | None) -> list[decisions.Decision]:
    """Those that are passed go into each history among the sources, to hold from then on."""
    passed, stored = [], []
    if arguments.decisions:
        keys = catalogue.key_headings if catalogue else [["product"]]
        headings = [[*output_names(some).values()] for some in keys]
        passed = decisions.read_decisions(arguments.decisions, headings)
    for path in filter(is_history, arguments.sources):
        with closing(History(path, writes=bool(passed))) as history:
            if passed:
                decisions.store(history, passed)
            stored += decisions.stored_in(history)
    return decisions.latest([*stored, *passed])
