"""Models of format 1, which copied the shipped weights and changed a few.

`format1.json.xz` holds those shipped weights, and the class hints of their time.
"""

from __future__ import annotations

import json
import lzma
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any
from zlib import crc32

from autoscrape.extraction.document.class_names import Hints
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text.domains import domain_of
from autoscrape.extraction.voting.model import DEFAULT_THRESHOLD, Weights, taught_election
from autoscrape.extraction.voting.signals import words

LAYOUT = "layout"
# Its weights just outvoted the old shipped ones, and must now outvote any later ones.
_LAYOUT_MARGIN = 2.0


@cache
def _shipped() -> Any:
    return json.loads(lzma.decompress(Path(__file__).with_suffix(".json.xz").read_bytes()))


@cache
def _hints() -> Hints:
    return Hints(_shipped()["hints"])


def migrate(document: dict[str, Any]) -> dict[str, Any]:
    """The same model in format 2: its differences from the shipped one, on every site."""
    elections, overlays = {}, []
    for name, weights in document["weights"].items():
        threshold = document["thresholds"].get(name, DEFAULT_THRESHOLD)
        whole = {"weights": weights, "threshold": threshold, "tag_weights": document["tag_weights"]}
        if name in document["taught"]:
            overlays.append(whole | {"election": taught_election(name), "sites": []})
        elif name == "out_of_stock":
            changes = {f"{r} for OutOfStock": t for r, t in _changes(name, weights).items()}
            overlays.append({"weights": changes, "election": "availability", "sites": []})
        elif _grew_from_shipped(name, weights):
            is_own = threshold != _shipped()["thresholds"].get(name, DEFAULT_THRESHOLD)
            overlay = {"weights": _changes(name, weights), "election": name, "sites": []}
            overlays.append(overlay | {"threshold": threshold if is_own else None})
        else:
            elections[name] = whole
    return {
        "elections": elections,
        "block_genes": None,
        "overlays": [o for o in overlays if o["weights"] or o.get("threshold") is not None],
        "taught_fields": document["taught"],
        "pages": "",
    }


def _grew_from_shipped(name: str, weights: Weights) -> bool:
    """Teaching drops no weight, but training from scratch has signals of its own."""
    shipped = _shipped()["weights"].get(name, {})
    return all(table.keys() <= weights.get(r, {}).keys() for r, table in shipped.items())


def _changes(name: str, weights: Weights) -> Weights:
    changes: Weights = {}
    for relation, table in weights.items():
        shipped = _shipped()["weights"].get(name, {}).get(relation, {})
        factor = _LAYOUT_MARGIN if relation == LAYOUT else 1
        for signal, weight in table.items():
            if change := round(factor * (weight - shipped.get(signal, 0)), 3):
                changes.setdefault(relation, {})[signal] = change
    return changes


def layout_signals(page: Page, node: int) -> list[str]:
    """A node's place in its site's template, hashed exactly as format 1 did."""
    tree, path, signals = page.tree, domain_of(page.url) or "", []
    for ancestor in islice(tree.lineage(node), 3):
        _, names = _hints().read(f"{tree.get(ancestor, 'id')} {tree.classes(ancestor)}".lstrip())
        path += f" {tree.tags[ancestor]}.{' '.join(names)}"
        signals.append(f"{crc32(path.encode()):08x}")
    label = "".join(words(tree.runs[tree.first_runs[node] - 1][-20:])) if tree.runs else ""
    return [*signals, f"{crc32((path + label).encode()):08x}"]
