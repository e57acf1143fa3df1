"""The `autoscrape` command. Each subcommand's module is imported only when it runs."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from autoscrape.errors import AutoscrapeError

_PAGE_TYPES = ("product", "listing", "article", "other")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # labels may be in any script
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status: int = import_module(f"autoscrape.cli.{arguments.command}").run(arguments)
    except ModuleNotFoundError as error:
        extra = {"deap": "train", "scipy": "train", "redis": "redis", "scrapy_redis": "redis"}.get(
            error.name or ""
        )
        if not extra:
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


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name.strip(), value


def _output(text: str) -> Path:
    """Checked first, so that no long run ends with nowhere to write."""
    if Path(text).is_dir() or not Path(text).parent.is_dir():
        raise argparse.ArgumentTypeError(
            f"cannot write {text}: it needs a file name in an existing folder"
        )
    return Path(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="autoscrape", description="Products and articles from any site."
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)

    crawl = command("crawl", "crawl sites into a feed")
    crawl.add_argument(
        "sources", nargs="+", metavar="URL_OR_FILE", help="a site, or a text or CSV list of them"
    )
    demo = command("demo", "crawl the bundled demo sites on this machine")
    for sub in (crawl, demo):
        feed = sub.add_mutually_exclusive_group(required=True)
        feed.add_argument(
            "-O",
            dest="overwrite",
            action="append",
            metavar="FEED",
            help=".csv, .json, .jsonl or .xml",
        )
        feed.add_argument(
            "-o",
            dest="append",
            action="append",
            metavar="FEED",
            help="append to a .csv or .jsonl feed",
        )
        sub.add_argument("--spider", choices=("products", "articles"), default="products")
        sub.add_argument(
            "-a",
            dest="arguments",
            action="append",
            type=_pair,
            default=[],
            metavar="NAME=VALUE",
            help="strategy, max_pages, max_items or shard",
        )
        sub.add_argument(
            "-s",
            dest="settings",
            action="append",
            type=_pair,
            default=[],
            metavar="NAME=VALUE",
            help="a Scrapy setting",
        )
        sub.add_argument(
            "--report", type=_output, metavar="FILE", help="write the summary as an HTML page"
        )
        sub.add_argument("--job", metavar="FOLDER", help="keep the crawl's state, to resume it")
        sub.add_argument("--redis", metavar="URL", help="share the crawl with other workers")

    extract = command("extract", "print pages' items as JSON lines")
    extract.add_argument("sources", nargs="+", metavar="FILE_OR_URL")
    explain = command("explain", "show why each value was chosen")
    explain.add_argument("source", metavar="FILE_OR_URL")
    explain.add_argument("-o", dest="output", type=_output, required=True, metavar="PAGE.html")
    for sub in (extract, explain):
        sub.add_argument("--url", help="a saved page's address")
        sub.add_argument(
            "--type", type=str.lower, choices=_PAGE_TYPES, help="the page's type, if you know it"
        )

    train = command("train", "teach a model from labelled pages")
    train.add_argument("-o", dest="output", type=_output, required=True, metavar="MODEL.json")
    train.add_argument(
        "--from-markup",
        action="store_true",
        help="label saved pages or an HTTP cache by their markup",
    )
    train.add_argument(
        "--from-scratch", action="store_true", help="do not start from a trained model"
    )
    evaluate = command("evaluate", "cross-validate training from scratch, by site")
    evaluate.add_argument(
        "--predictions", type=_output, metavar="FILE", help="write the out-of-fold answers"
    )
    evaluate.add_argument(
        "--bare", action="store_true", help="product pages only, with their markup removed"
    )
    evaluate.add_argument(
        "--told", action="store_true", help="give each page's type to the extractor"
    )
    evaluate.add_argument(
        "--without", action="append", default=[], choices=("blocks", "neighbours", "genetic")
    )
    for sub, folds in ((train, 3), (evaluate, 5)):
        sub.add_argument(
            "corpus", type=Path, metavar="CORPUS", help="a folder with labels.jsonl, or a CSV file"
        )
        sub.add_argument(
            "--folds",
            type=int,
            default=folds,
            help="for the held-out figures (default: %(default)s)",
        )
        sub.add_argument("--seed", type=int, default=0)

    for sub in (crawl, demo, extract, explain, train):
        sub.add_argument("--model", metavar="FILE", help="a model from autoscrape train")
    for sub in (crawl, demo, extract, explain, train, evaluate):
        sub.add_argument("--words", metavar="FILE", help="a further word list")
    return parser
