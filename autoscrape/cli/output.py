"""What the commands that read a history share: their dates, consoles and output files."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, timezone
from pathlib import Path
from typing import IO, Any

from rich.console import Console

from autoscrape import exporters
from autoscrape.errors import AutoscrapeError
from autoscrape.tables.whole_files import check_writable, writing_whole

TABLES = ("csv", "xlsx", "jsonl", "json")
_SPELLINGS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def console_for(is_aside: bool) -> Console:
    """Where the result goes into a file, remarks go to stderr. A pipe has no narrow screen."""
    console = Console(stderr=is_aside)
    return console if console.is_terminal else Console(stderr=is_aside, width=300)


def checked_form(output: Path, forms: Sequence[str], inputs: Mapping[Path, str]) -> str:
    """Return the file's format. `inputs` says what each of the files that are read is."""
    if (form := output.suffix.lower()[1:]) not in forms:
        raise AutoscrapeError(f"-O takes {', '.join('.' + f for f in forms)}, not {output}")
    for path, noun in inputs.items():
        if output.resolve() == path.resolve():
            raise AutoscrapeError(f"-O would overwrite {noun} {output}: choose another name")
    check_writable(output, "the file")
    return form


def write_file(output: Path, write: Callable[[IO[bytes]], object]) -> None:
    with writing_whole(output) as part, part.open("wb") as file:
        write(file)


def write_page(output: Path, pieces: Iterable[str]) -> None:
    write_file(output, lambda file: file.writelines(p.encode(errors="replace") for p in pieces))


def write_rows(output: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with writing_whole(output) as part, part.open("wb") as file:
        exporter = exporters._BY_FORMAT[output.suffix.lower()[1:]](
            file, fields_to_export=[*columns]
        )
        exporter.start_exporting()
        is_empty = True
        for row in rows:
            is_empty = False
            exporter.export_item(row)
        if is_empty and isinstance(exporter, exporters.CsvItemExporter):
            exporter.csv_writer.writerow(map(exporters._as_text, columns))
        exporter.finish_exporting()


def moment_of(text: str) -> str:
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
