"""The trained model, and its JSON file."""

from __future__ import annotations

import json
import keyword
import math
import os
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from autoscrape.errors import ModelError
from autoscrape.extraction.blocks.blocks import Cutting

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("model.json")
DEFAULT_THRESHOLD = 0.3
_SIGNS_OF_DAMAGE = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)

Weights = dict[str, dict[str, float]]  # by the voter's relation to the candidate, then by signal


@dataclass
class Model:
    weights: dict[str, Weights] = field(default_factory=dict)  # by contest
    thresholds: dict[str, float] = field(default_factory=dict)  # by contest
    tag_weights: dict[str, float] = field(default_factory=dict)
    cutting: Cutting = field(default_factory=Cutting)
    taught: dict[str, str] = field(default_factory=dict)  # a user's fields, and their page types
    knows_layouts: bool = False  # whether it was taught on particular sites' templates

    def taught_fields(self, page_type: str) -> tuple[str, ...]:
        return tuple(name for name, kind in self.taught.items() if kind == page_type)

    def save(self, path: Path) -> None:
        document = {"format": FORMAT_VERSION, **vars(self), "cutting": self.cutting._asdict()}
        text = json.dumps(document, ensure_ascii=False, indent=0, sort_keys=True)
        path.write_text(text + "\n", encoding="utf-8")


def load_model(path: str | os.PathLike[str] | None = None) -> Model:
    file = Path(path or SHIPPED)
    try:
        status = file.stat()
        return _load(file, status.st_ino, status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise ModelError(f"cannot read the model {file}: {error.strerror}") from error


@lru_cache(maxsize=4)
def _load(path: Path, *_version_on_disk: int) -> Model:
    try:
        document = json.loads(path.read_bytes())
        if document["format"] > FORMAT_VERSION:
            raise ModelError(
                f"the model {path} has format {document['format']}, and this release reads up to "
                f"format {FORMAT_VERSION}: upgrade autoscrape"
            )
        return Model(
            weights={
                contest: {relation: _numbers(table) for relation, table in weights.items()}
                for contest, weights in document["weights"].items()
            },
            thresholds=_numbers(document["thresholds"]),
            tag_weights=_numbers(document["tag_weights"]),
            cutting=Cutting(**_numbers(document["cutting"])),
            taught=_field_names(document["taught"]),
            knows_layouts=bool(document["knows_layouts"]),
        )
    except _SIGNS_OF_DAMAGE as error:
        raise ModelError(
            f"{path} is damaged or not an autoscrape model ({type(error).__name__}: {error})"
        ) from error


def _field_names(table: dict[str, Any]) -> dict[str, str]:
    if not all(name.isidentifier() and not keyword.iskeyword(name) for name in table):
        raise ValueError("a taught field has no usable name")
    return dict(table)


def _numbers(table: dict[str, Any]) -> dict[str, float]:
    if not all(map(math.isfinite, table.values())):
        raise ValueError("a weight is not a finite number")
    return table
