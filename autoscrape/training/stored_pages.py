"""The labelled pages of a taught model. They lie beside it, so that sharing it shares no page."""

from __future__ import annotations

import base64
import hashlib
import json
import lzma
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from autoscrape.errors import ModelError
from autoscrape.extraction.document.parsing import decode
from autoscrape.extraction.voting.model import Model, taught_election
from autoscrape.tables.whole_files import writing_whole
from autoscrape.training.example import Example

_MAX_UNPACKED = 2_000_000_000  # bytes


def pages_file(model_file: Path) -> Path:
    return model_file.with_name(model_file.name + ".pages")


def save_pages(model: Model, examples: Sequence[Example], model_file: Path) -> Model:
    """Return the model that names them. Packed together, a site's pages take little room."""
    rows = [vars(example) | {"html": decode(example.html())} for example in examples]
    packed = lzma.compress(json.dumps(rows).encode())
    with writing_whole(pages_file(model_file)) as part:
        part.touch(mode=0o600)
        part.write_bytes(packed)
    return replace(model, pages_digest=hashlib.sha256(packed).hexdigest())


def packed_pages(model: Model, model_file: Path) -> bytes:
    """Return nothing where the model came without them."""
    if model.pages:
        try:
            return base64.b64decode(model.pages)
        except ValueError as error:
            raise ModelError(f"the pages in {model_file} are damaged ({error})") from error
    if not (model.pages_digest and pages_file(model_file).is_file()):
        return b""
    packed = pages_file(model_file).read_bytes()
    if hashlib.sha256(packed).hexdigest() != model.pages_digest:
        raise ModelError(f"{pages_file(model_file)} is damaged, or belongs to another model")
    return packed


def resume(model: Model, packed: bytes, examples: Sequence[Example]) -> tuple[Model, list[Example]]:
    """Return the model without what its pages taught; and those pages, with the new ones."""
    merged: dict[tuple[str | None, str], Example] = {}
    for example in (*_stored(packed), *examples):
        key = example.url, decode(example.html())
        earlier = merged[key].fields if key in merged else {}
        merged[key] = replace(example, fields=earlier | example.fields)
    kept = [replace(o, has_pages=False) for o in model.overlays if not (o.has_pages and packed)]
    elections = {overlay.election for overlay in kept}
    fields = {n: kind for n, kind in model.taught_fields.items() if taught_election(n) in elections}
    return replace(model, overlays=kept, taught_fields=fields, pages="", pages_digest=""), list(
        merged.values()
    )


def _stored(packed: bytes) -> list[Example]:
    if not packed:
        return []
    try:
        text = lzma.LZMADecompressor().decompress(packed, _MAX_UNPACKED)
        return [Example(**row | {"html": partial(str, row["html"])}) for row in json.loads(text)]
    except (ValueError, TypeError, KeyError, lzma.LZMAError) as error:
        raise ModelError(f"the pages that the model keeps are damaged ({error})") from error
