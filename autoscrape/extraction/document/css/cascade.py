"""Which declarations win on a node."""

from __future__ import annotations

import math
import re
from functools import lru_cache
from operator import itemgetter

from autoscrape.extraction.document.css.selectors import ANY, compile_selector, needed_names
from autoscrape.extraction.document.css.sheet import Layer, Rule
from autoscrape.extraction.document.css.sources import Source
from autoscrape.extraction.document.css.values import MAX_VALUE, declarations
from autoscrape.extraction.document.tree import NOWHERE, Tree

_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
_MAX_SUBSTITUTIONS = 12  # in one value; variables may refer to one another in a circle
_MAX_CLASSES = 40
_MAX_TESTS = 300_000  # of a rule against a node, on one page
_SPECIFICITIES = {"#": (1, 0, 0), ".": (0, 1, 0), ANY: (0, 0, 0)}
_TAG_SPECIFICITY = (0, 0, 1)

_Rank = tuple[float, ...]
_Placed = tuple[frozenset[str], Rule, _Rank, int]  # its needed names, layer's rank and source


class Cascade:
    """A node is asked about only after its parent."""

    def __init__(self, tree: Tree, sources: list[Source]) -> None:
        self._tree, self._sources = tree, sources
        self._by_key: dict[str, list[_Placed]] = {}
        self._names_above: dict[int, frozenset[str]] = {NOWHERE: frozenset()}
        self._declared: dict[int, dict[str, str]] = {}
        self._layers: dict[Layer, int] = {}
        self._tests_left = _MAX_TESTS
        for sheet, outer in sources:
            for layer in (outer + own for own in ((), *sheet.layers)):
                for depth in range(1, len(layer) + 1):
                    self._layers.setdefault(layer[:depth], len(self._layers))

    def declared(self, node: int) -> dict[str, str]:
        matched = self._matched(node) if self._sources else []
        own = self._tree.elements[node].get(b"style")
        winners = self._declared[node] = {}
        if matched or own:
            inline = [declarations(own)] if own else []
            for block in [declarations(block) for *_, block in matched] + inline:
                winners.update(block.normal)
            # Among important declarations the earlier layer wins.
            matched.sort(key=itemgetter(0), reverse=True)
            for block in [declarations(block) for *_, block in matched] + inline:
                winners.update(block.important)
        return winners

    def resolved(self, node: int, value: str) -> str:
        """With its variables replaced, in lower case."""
        for _ in range(_MAX_SUBSTITUTIONS):
            if "var(" not in value or not (variable := _VARIABLE.search(value)):
                break
            inherited = (self._declared[n].get(variable[1]) for n in self._tree.lineage(node))
            meaning = next(filter(None, inherited), variable[2] or "")
            value = (value[: variable.start()] + meaning + value[variable.end() :])[:MAX_VALUE]
        return value.strip().lower()

    def _matched(self, node: int) -> list[tuple[_Rank, tuple[int, ...], int, int, str]]:
        """The matching rules' blocks, the weakest first."""
        tree, element = self._tree, self._tree.elements[node]
        names, attributes = _class_names(tree.classes(node)), element.keys()
        if "id" in attributes:
            names += ("#" + element.get("id", ""),)
        above = self._names_above[tree.parents[node]]
        above = self._names_above[node] = above.union(names) if names else above
        matched = []
        for key in (ANY, tree.tags[node], *names, *("[" + name for name in attributes)):
            rules = self._by_key[key] if key in self._by_key else self._rules(key)
            self._tests_left -= len(rules)
            for needed, rule, rank, source in rules if self._tests_left > 0 else ():
                if rule.selector == key:
                    specificity: tuple[int, ...] = _SPECIFICITIES.get(key[0], _TAG_SPECIFICITY)
                elif needed <= above and (selector := compile_selector(rule.selector)):
                    if not selector.matches(element):
                        continue
                    specificity = selector.specificity
                else:
                    continue
                matched.append((rank, specificity, source, rule.order, rule.block))
        return sorted(matched)

    def _rules(self, key: str) -> list[_Placed]:
        rules = self._by_key[key] = [
            (needed_names(rule.selector), rule, self._rank(outer + rule.layer), source)
            for source, (sheet, outer) in enumerate(self._sources)
            if key in sheet.rules
            for rule in sheet.rules[key]
        ]
        return rules

    def _rank(self, layer: Layer) -> _Rank:
        """What stands outside a layer outranks what is nested in it."""
        return *(self._layers[layer[: depth + 1]] for depth in range(len(layer))), math.inf


@lru_cache(maxsize=8192)
def _class_names(classes: str) -> tuple[str, ...]:
    return tuple("." + name for name in classes.split()[:_MAX_CLASSES])
