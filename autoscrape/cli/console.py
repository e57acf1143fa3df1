"""Progress and figures on the terminal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

Figures = dict[str, tuple[float, int]]


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda doing, done: bar.update(task, description=doing, completed=done)


def print_figures(columns: dict[str, Figures]) -> None:
    pages = {field: count for figures in columns.values() for field, (_, count) in figures.items()}
    print(f"{'':18}{''.join(f'{heading:>8}' for heading in columns)}{'pages':>8}")
    for field, count in pages.items():
        cells = (
            f"{figures[field][0]:8.3f}" if field in figures else f"{'-':>8}"
            for figures in columns.values()
        )
        print(f"{field:18}{''.join(cells)}{count:8}")
