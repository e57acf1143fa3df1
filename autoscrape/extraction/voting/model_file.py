"""Reading and writing a model's JSON file."""

from __future__ import annotations

import json
import keyword
import logging
import math
import os
import re
import zlib
from dataclasses import asdict, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from autoscrape.errors import ModelError
from autoscrape.extraction.blocks.genes import BlockGenes
from autoscrape.extraction.voting import format1
from autoscrape.extraction.voting.model import Model, Overlay, Weighting

logger = logging.getLogger("autoscrape")

FORMAT_VERSION = 3
SHIPPED = Path(__file__).with_name("model.json")
_SIGNAL_FILES = (
    *(f"{folder}/**/*.py" for folder in ("text", "document", "blocks", "signals", "fields")),
    *("voting/*vote*.py", "voting/signals.py", "text/**/*.txt", "text/*.ini"),
)
_PROSE = re.compile(r'(?ms)^ *""".*?"""$|(?:^ *|  )# [^\n]*')
_SIGNS_OF_DAMAGE = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)


def load_model(path: str | os.PathLike[str] | None = None) -> Model:
    """The installed model, under a user's file if one is given."""
    return _load(Path(path), _stamp(Path(path))) if path else Model(base=_installed())


def save_model(model: Model, path: Path) -> None:
    document = {
        "format": FORMAT_VERSION,
        "elections": {name: vars(weighting) for name, weighting in model.elections.items()},
        "block_genes": model.block_genes and asdict(model.block_genes),
        "overlays": [*map(vars, model.overlays)],
        "taught_fields": model.taught_fields,
        "pages_digest": model.pages_digest,
    }
    if path.resolve() != SHIPPED.resolve():
        document["release"] = _release()
    else:
        document["signals"] = signals_digest()
    text = json.dumps(document, ensure_ascii=False, indent=0, sort_keys=True)
    path.write_text(text + "\n", encoding="utf-8")


def signals_digest() -> str:
    """Sum up the code and words that the shipped weights were fitted to, less their prose."""
    package, digest = Path(__file__).parents[1], 0
    for path in sorted(p for pattern in _SIGNAL_FILES for p in package.glob(pattern)):
        text = _PROSE.sub("", path.read_text(encoding="utf-8"))
        digest = zlib.crc32("".join(text.split()).encode(), digest)
    return f"{digest:08x}"


@cache
def _installed() -> Model:
    return _model(json.loads(SHIPPED.read_bytes()))


@cache
def _release() -> str:
    """Signals never change without the shipped weights, so those identify them."""
    return f"{zlib.crc32(SHIPPED.read_text(encoding='utf-8').encode()):08x}"


def _stamp(path: Path) -> tuple[int, int, int]:
    try:
        status = path.stat()
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
    return status.st_ino, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=4)
def _load(path: Path, _stamp_on_disk: tuple[int, int, int]) -> Model:
    try:
        document = json.loads(path.read_bytes())
        if document["format"] > FORMAT_VERSION:
            raise ModelError(
                f"the model {path} has format {document['format']}, and this release reads up to "
                f"format {FORMAT_VERSION}: upgrade autoscrape"
            )
        model = _model(format1.migrate(document) if document["format"] == 1 else document)
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
    except _SIGNS_OF_DAMAGE as error:
        raise ModelError(
            f"{path} is damaged or not an autoscrape model ({type(error).__name__}: {error})"
        ) from error
    refit = f"run: autoscrape train {path} -o NEW.json"
    if model.pages:
        logger.warning(
            "%s holds the pages that it was taught on. Before you share it, %s", path, refit
        )
    if document.get("release") != _release() and (
        model.elections or model.pages or model.pages_digest
    ):
        cure = "train it again" if model.elections else refit
        logger.warning("%s was fitted with another release. To fit it to this one, %s", path, cure)
    return replace(model, base=_installed())


def _model(document: dict[str, Any]) -> Model:
    """Keys and genes that this release does not know are left aside."""
    return Model(
        {name: _weighting(entry) for name, entry in document["elections"].items()},
        _genes(document["block_genes"]) if document["block_genes"] else None,
        [*map(_overlay, document["overlays"])],
        _field_names(document["taught_fields"]),
        str(document.get("pages_digest", "")),
        str(document.get("pages", "")),
    )


def _genes(entry: dict[str, Any]) -> BlockGenes:
    known = {name: entry[name] for name in vars(BlockGenes()) if name in entry}
    tag_scores = _numbers(known.pop("tag_scores", {}))
    return BlockGenes(**_numbers(known), tag_scores=tag_scores)


def _weighting(entry: dict[str, Any]) -> Weighting:
    weights = {relation: _numbers(table) for relation, table in entry["weights"].items()}
    threshold = entry.get("threshold")
    _numbers({"threshold": threshold or 0})
    return Weighting(weights, threshold, _numbers(entry.get("tag_weights", {})))


def _overlay(entry: dict[str, Any]) -> Overlay:
    return Overlay(
        **vars(_weighting(entry)),
        election=str(entry["election"]),
        sites=[*map(str, entry["sites"])],
        has_pages=bool(entry.get("has_pages")),
    )


def _field_names(table: dict[str, Any]) -> dict[str, str]:
    if not all(name.isidentifier() and not keyword.iskeyword(name) for name in table):
        raise ValueError("a taught field has no usable name")
    return dict(table)


def _numbers(table: dict[str, Any]) -> dict[str, float]:
    if not all(map(math.isfinite, table.values())):
        raise ValueError("a weight is not a finite number")
    return table
