"""The labelled pages that a taught model keeps, so that it can be fitted again."""

from __future__ import annotations

import base64
import json
import lzma
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from autoscrape.errors import ModelError
from autoscrape.extraction.document.parsing import decode
from autoscrape.extraction.voting.model import Model, taught_election
from autoscrape.training.example import Example

_MAX_UNPACKED = 2_000_000_000  # bytes


def with_pages(model: Model, examples: Sequence[Example]) -> Model:
    """Packed together, a site's pages take little more room than one of them."""
    rows = [vars(example) | {"html": decode(example.html())} for example in examples]
    packed = lzma.compress(json.dumps(rows).encode())
    return replace(model, pages=base64.b64encode(packed).decode())


def resume(model: Model, examples: Sequence[Example]) -> tuple[Model, list[Example]]:
    """The model without what its pages taught; and those pages, with the new ones."""
    merged: dict[tuple[str | None, str], Example] = {}
    for example in (*_stored(model), *examples):
        key = example.url, decode(example.html())
        earlier = merged[key].fields if key in merged else {}
        merged[key] = replace(example, fields=earlier | example.fields)
    kept = [overlay for overlay in model.overlays if not overlay.has_pages]
    elections = {overlay.election for overlay in kept}
    fields = {n: kind for n, kind in model.taught_fields.items() if taught_election(n) in elections}
    return replace(model, overlays=kept, taught_fields=fields, pages=""), list(merged.values())


def _stored(model: Model) -> list[Example]:
    if not model.pages:
        return []
    try:
        text = lzma.LZMADecompressor().decompress(base64.b64decode(model.pages), _MAX_UNPACKED)
        return [Example(**row | {"html": partial(str, row["html"])}) for row in json.loads(text)]
    except (ValueError, TypeError, KeyError, lzma.LZMAError) as error:
        raise ModelError(f"the pages that the model keeps are damaged ({error})") from error
