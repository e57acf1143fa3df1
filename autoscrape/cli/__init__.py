"""The `autoscrape` command. Each subcommand's module is imported only when it runs."""

from __future__ import annotations

import gc
import io
import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module

from autoscrape.cli.parser import build_parser
from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.collector import collector_paused

INCOMPLETE = 3  # This is an exit status.
_EXTRAS = {
    **dict.fromkeys(("deap", "numpy", "scipy"), "train"),
    **dict.fromkeys(("redis", "dramatiq"), "redis"),
    "apprise": "notify",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv, Namespace(began=time.time()))
    if isinstance(sys.stdout, io.TextIOWrapper):  # labels may be in any script
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with collector_paused():
            command = import_module(f"autoscrape.cli.{arguments.command}")
            gc.freeze()  # Code stays to the end, and need never be scanned.
        status: int = command.run(arguments)
    except ModuleNotFoundError as error:
        if not (extra := _EXTRAS.get(error.name or "")):
            raise
        return complain(
            f"this needs the {extra} extra: in autoscrape's folder, run pip install '.[{extra}]'"
        )
    except BrokenPipeError:
        return 0
    except (AutoscrapeError, OSError) as error:
        return complain(error)
    except KeyboardInterrupt:
        return 130
    return status


def complain(problem: object) -> int:
    print(f"autoscrape: {problem}", file=sys.stderr)
    return 1
