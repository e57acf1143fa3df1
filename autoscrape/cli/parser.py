"""The command line's grammar. It imports nothing heavy, so that `--help` answers at once."""

from __future__ import annotations

import re
from argparse import Action, ArgumentParser, ArgumentTypeError
from decimal import Decimal
from functools import partial
from pathlib import Path

_CORPUS = "a folder with labels.jsonl, or a CSV or Excel file"
_FIELDS = "the fields to elect and write (default: all)"
_SITES = "a sites.toml, with rules for single sites"
_KINDS = ("drop", "rise", "new", "gone", "stock")
_PAGE_TYPES = ("product", "listing", "article", "other")


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("autoscrape", version("scrapy-autoscrape"))
        parser.exit()


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="autoscrape", description="Products and articles from any site.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, purpose, add_arguments in (
        ("crawl", "crawl sites into a feed", _crawl),
        ("changes", "show what changed in a history", _changes),
        ("compare", "compare shops' prices with your own", _compare),
        ("history", "write each product's price by day", _history),
        ("demo", "crawl the bundled demo sites on this machine", _crawling_options),
        ("extract", "print pages' items as JSON lines", _extract),
        ("explain", "show why each value was chosen", _explain),
        ("train", "teach a model from labelled pages", _train),
        ("evaluate", "cross-validate training from scratch, by site", _evaluate),
    ):
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        add_arguments(command)
        if name in ("changes", "compare", "history"):
            continue
        if name != "evaluate":
            command.add_argument("--model", metavar="FILE", help="a model from autoscrape train")
        command.add_argument("--words", metavar="FILE", help="a further word list")
    return parser


def _crawl(command: ArgumentParser) -> None:
    sources = "a site, or a text, CSV or Excel list of them"
    command.add_argument("sources", nargs="+", metavar="URL_OR_FILE", help=sources)
    wanted = "ask each shop's search for this product, or for those of a catalogue"
    command.add_argument("--search", metavar="TEXT_OR_FILE", help=wanted)
    quick = "with --history, visit only the products whose cards have changed, and some others"
    command.add_argument("--quick", action="store_true", help=quick)
    command.add_argument("--time-limit", metavar="6h", help="end the crawl within this time")
    _crawling_options(command)


def _crawling_options(command: ArgumentParser) -> None:
    add, feeds = command.add_argument, command.add_mutually_exclusive_group(required=True)
    add_feed = partial(feeds.add_argument, action="append", metavar="FEED")
    add_feed("-O", dest="overwrite", help=".csv, .xlsx, .json, .jsonl or .xml")
    add_feed("-o", dest="append", help="append to a .csv or .jsonl feed")
    add("--spider", choices=("products", "articles"), default="products")
    add_pairs = partial(add, action="append", type=_pair, default=[], metavar="NAME=VALUE")
    add_pairs("-a", dest="arguments", help="strategy, max_pages, max_items or shard")
    add_pairs("-s", dest="settings", help="a Scrapy setting")
    add("--report", type=_output, metavar="FILE", help="write the summary as .html or .json")
    add("--strict", action="store_true", help="exit with status 3 on any warning, too")
    add("--history", metavar="FILE", help="record prices and stock, for autoscrape changes")
    add("--workers", type=_count, metavar="N", help="processes (default: up to one a core)")
    add("--sites", metavar="FILE", help=_SITES)
    add("--fields", metavar="A,B", help=_FIELDS)
    add("--job", metavar="FOLDER", help="keep the crawl's state, to resume it")
    add("--redis", metavar="URL", help="share the crawl with other workers")


def _changes(command: ArgumentParser) -> None:
    add = command.add_argument
    add("history", metavar="HISTORY", help="the file that crawl --history wrote")
    add("--since", metavar="DATE", help="all changes since then (default: the last run's)")
    add("-O", dest="output", type=_output, metavar="FILE", help=".csv, .xlsx, .jsonl or .html")
    add("--only", type=_kinds, metavar="KINDS", help=f"some of {', '.join(_KINDS)}")
    add("--min-change", type=_size, metavar="5%", help="the least move of a price, or an amount")
    add("--catalogue", type=Path, metavar="FILE", help="only the products of this sheet")
    add("--notify", action="append", metavar="URL", help="send them to this Apprise address, once")


def _compare(command: ArgumentParser) -> None:
    add, wanted = command.add_argument, command.add_mutually_exclusive_group()
    add("sources", nargs="+", type=Path, metavar="SOURCE", help="a history or a feed")
    wanted.add_argument("--catalogue", type=Path, metavar="FILE", help="your products, in a sheet")
    wanted.add_argument("--find", metavar="TEXT", help="one product's name, code or GTIN")
    add("--decisions", type=Path, metavar="FILE", help="a workbook that you marked yes or no")
    add("--rates", type=Path, metavar="FILE", help="what other currencies are worth in yours")
    add("-O", dest="output", type=_output, metavar="FILE", help=".xlsx, .html, .csv or .jsonl")


def _history(command: ArgumentParser) -> None:
    add, forms = command.add_argument, ".xlsx, .csv, .json or .jsonl"
    add("history", metavar="HISTORY", help="the file that crawl --history wrote")
    add("--since", metavar="DATE", help="the first day (default: the history's first)")
    add("-O", dest="output", type=_output, required=True, metavar="FILE", help=forms)


def _extract(command: ArgumentParser) -> None:
    command.add_argument("sources", nargs="+", metavar="FILE_OR_URL")
    command.add_argument("--fields", metavar="A,B", help=_FIELDS)
    command.add_argument("--variants", action="store_true", help="print each variant too")
    _page_options(command)


def _explain(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="FILE_OR_URL")
    command.add_argument("-o", dest="output", type=_output, required=True, metavar="PAGE.html")
    _page_options(command)


def _page_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--url", help="a saved page's address")
    add("--sites", metavar="FILE", help=_SITES)
    add("--type", type=str.lower, choices=_PAGE_TYPES, help="the page's type, if you know it")


def _train(command: ArgumentParser) -> None:
    command.add_argument("-o", dest="output", type=_output, required=True, metavar="MODEL.json")
    add_flag = partial(command.add_argument, action="store_true")
    add_flag("--from-markup", help="label saved pages or an HTTP cache by their markup")
    add_flag("--from-scratch", help="do not start from a trained model")
    _corpus_options(command, f"{_CORPUS}, or a taught model to fit again", folds=3)


def _evaluate(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--predictions", type=_output, metavar="FILE", help="write the out-of-fold answers")
    add("--bare", action="store_true", help="product pages only, with their markup removed")
    add("--told", action="store_true", help="give each page's type to the extractor")
    add("--without", action="append", default=[], choices=("blocks", "neighbours", "genetic"))
    _corpus_options(command, _CORPUS, folds=5)


def _corpus_options(command: ArgumentParser, corpus: str, folds: int) -> None:
    add = command.add_argument
    add("corpus", type=Path, metavar="CORPUS", help=corpus)
    add("--folds", type=int, default=folds, help="for the held-out figures (default: %(default)s)")
    add("--seed", type=int, default=0)


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name.strip(), value


def _kinds(text: str) -> list[str]:
    kinds = [word.removesuffix("s") for word in re.findall(r"\w+", text.lower())]
    if not kinds or not {*kinds} <= {*_KINDS}:
        raise ArgumentTypeError(f"expected some of {', '.join(_KINDS)}, not {text!r}")
    return kinds


def _size(text: str) -> tuple[Decimal, bool]:
    """Return the number, and whether it is a percentage."""
    if not (size := re.fullmatch(r"\s*(\d+(?:[.,]\d{1,2})?)\s*(%?)\s*", text)):
        raise ArgumentTypeError(f"expected a percentage such as 5% or an amount, not {text!r}")
    return Decimal(size[1].replace(",", ".")), bool(size[2])


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def _output(text: str) -> Path:
    """Checked first, so that no long run ends with nowhere to write."""
    if Path(text).is_dir() or not Path(text).parent.is_dir():
        raise ArgumentTypeError(f"cannot write {text}: it needs a file name in an existing folder")
    return Path(text)
