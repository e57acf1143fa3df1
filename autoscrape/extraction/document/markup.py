"""JSON-LD, microdata and meta tags, as one table of claims."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from lxml import etree

from autoscrape.extraction.document.loose_json import read_json
from autoscrape.extraction.document.tree import NOWHERE, Tree
from autoscrape.extraction.text.labels import as_list
from autoscrape.extraction.text.normalising import plain

Entity = dict[str, Any]
_Pending = tuple[Any, Entity | None, str, str, bool]  # a value; its owner, key, subject; if aside

_CURRENCY_KEYS = ("pricecurrency", "product:price:currency", "og:price:currency", "currency")
_MAX_ENTITIES = 1500
_MAX_CLAIMS_A_KEY = 60
_MAX_VALUE = 5000
_NODE = "@node"
_ASIDES = frozenset({"itemlistelement", "isrelatedto", "issimilarto", "isaccessoryorsparepartfor"})
# What stands under these keys, or is of these kinds, says nothing of the product or its price.
_UNRELATED = frozenset(
    "review reviews comment shippingdetails hasmerchantreturnpolicy addon warranty".split()
)
_CHARGES = ("deliverychargespecification", "paymentchargespecification")
_PARTS = ("offers", "priceSpecification", "hasVariant")
_NAMED = frozenset(
    {"brand", "manufacturer", "author", "creator", "publisher", "category", "seller"}
)
_ADDRESSES = frozenset({"image", "url", "contenturl", "availability", "itemcondition"})
_HAS_RDFA = etree.XPath("boolean(descendant-or-self::*/@typeof)")


@dataclass(slots=True)
class Claim:
    key: str
    value: str
    source: str  # jsonld, microdata, meta or state
    kind: str = ""  # the schema.org type that makes the claim, in lower case
    subject: str = ""  # the name of the product that it is about
    aside: bool = False  # inside a list of other things
    node: int = NOWHERE
    entity: Entity | None = None
    owner: Entity | None = None  # the entity that holds that one


class Markup:
    def __init__(self, tree: Tree | None) -> None:
        self.claims: dict[str, list[Claim]] = defaultdict(list)
        self.kinds: list[str] = []
        self.properties: dict[int, str] = {}  # by node
        if tree is not None:
            self._collect(_with_parts_in_place(list(_json_ld(tree))), "jsonld")
            self._collect(
                self._inline(tree, tree.with_itemprop, "itemprop", "itemtype"), "microdata"
            )
            if _HAS_RDFA(tree.root):
                nodes = [n for n, tag in enumerate(tree.elements) if tag.get(b"property")]
                self._collect(self._inline(tree, nodes, "property", "typeof")[1:], "microdata")
            for node in tree.by_tag["meta"]:
                if key := tree.get(node, "property") or tree.get(node, "name"):
                    self._add(Claim(key.strip().lower(), tree.get(node, "content"), "meta"))

    def find(self, *keys: str, most: int = _MAX_CLAIMS_A_KEY) -> list[Claim]:
        """Claims under these lower-case keys, with plain text for values."""
        found = []
        for key in filter(self.claims.__contains__, keys):
            for claim in self.claims[key][:most]:
                if text := plain(claim.value):
                    found.append(claim if text == claim.value else replace(claim, value=text))
        return found

    def first(self, *keys: str) -> str:
        return next((claim.value for claim in self.find(*keys, most=1)), "")

    @cached_property
    def currency(self) -> str:
        return self.first(*_CURRENCY_KEYS).upper()

    def _add(self, claim: Claim) -> None:
        if len(self.claims[claim.key]) < _MAX_CLAIMS_A_KEY and len(claim.value) <= _MAX_VALUE:
            self.claims[claim.key].append(claim)

    def _collect(self, documents: list[Any], source: str) -> None:
        pending: list[_Pending] = [
            (document, None, "", "", False) for document in reversed(documents)
        ]
        names: dict[str, str] = {}
        references: list[Claim] = []
        for _ in range(_MAX_ENTITIES):
            if not pending:
                break
            entity, owner, via, subject, aside = pending.pop()
            if isinstance(entity, list):
                pending += [
                    (part, owner, via, subject, aside) for part in entity[_MAX_CLAIMS_A_KEY::-1]
                ]
            if not isinstance(entity, dict):
                continue
            kind, name = _kind(entity), _first_text(entity.get("name"))
            self.kinds.append(kind)
            if kind in _CHARGES:
                continue
            if not subject and isinstance(offered := _first(entity.get("itemOffered")), dict):
                subject = _first_text(offered.get("name"))[:300]
            if (
                name
                and ("product" in kind or "offers" in entity)
                and not (via == "hasvariant" and subject)
            ):
                subject = name[:300]
            if identifier := _first_text(entity.get("@id")):
                if name:
                    names[identifier] = name
                elif via in _NAMED:
                    references.append(Claim(via, identifier, source))
            nested = []
            for label, values in entity.items():
                key = _local_name(label)
                if key in _UNRELATED or (key[:1] == "@" and key != "@graph"):
                    continue
                if (key == "name" and via in _NAMED) or (via == "image" and key.endswith("url")):
                    key = via
                node = (
                    entity.get(_NODE, {}).get(label, NOWHERE) if source == "microdata" else NOWHERE
                )
                for value in values[:_MAX_CLAIMS_A_KEY] if isinstance(values, list) else (values,):
                    if (text := _literal(value, key)) is not None:
                        self._add(
                            Claim(key, text, source, kind, subject, aside, node, entity, owner)
                        )
                    elif value:
                        nested.append((value, entity, key, subject, aside or key in _ASIDES))
            pending += reversed(nested)
        for claim in references:
            self._add(replace(claim, value=names.get(claim.value, "")))

    def _inline(self, tree: Tree, nodes: list[int], naming: str, typing: str) -> list[Entity]:
        """Microdata or RDFa in the shape of JSON-LD. The first entity holds what has no scope."""
        loose: Entity = {_NODE: {}}
        tops, open_scopes = [loose], [(0, loose)]
        scopes = (n for n in tree.ancestry(nodes[:_MAX_ENTITIES]) if tree.get(n, typing))
        for node in sorted({*nodes[:_MAX_ENTITIES], *scopes}):
            while not tree.contains(open_scopes[-1][0], node):
                open_scopes.pop()
            owner, labels = open_scopes[-1][1], tree.get(node, naming).split()
            value: Entity | str = _inline_value(tree, node, labels)
            if kind := tree.get(node, typing):
                value = {"@type": kind, _NODE: {}}
                open_scopes.append((node, value))
                if not labels:
                    tops.append(value)
            for label in labels:
                if label[0] != "@":
                    self.properties[node] = _local_name(label)
                    owner.setdefault(label, []).append(value)
                    owner[_NODE].setdefault(label, node)
        return tops


def _local_name(label: str) -> str:
    return label.lower().rpartition("/")[2].rpartition(":")[2]


def _literal(value: Any, key: str) -> str | None:
    """A text, also in JSON-LD's long forms."""
    if isinstance(value, dict):
        value = value.get(
            "@value", value.get("@id") if key in ("availability", "itemcondition") else None
        )
    return value if isinstance(value, str) else None


def _inline_value(tree: Tree, node: int, labels: list[str]) -> str:
    """A link's value is its address, except where shops mean its text, as for a brand."""
    is_address = not _ADDRESSES.isdisjoint(map(_local_name, labels))
    own = (
        ("href", "resource") if is_address else ("value",) * (tree.tags[node] in ("data", "meter"))
    )
    for attribute in ("content", "datetime", "src", *own):
        if value := tree.get(node, attribute):
            return value
    if tree.tags[node] == "link" or not tree.length(node):
        return tree.get(node, "href")
    start, stop = tree.span(node)
    return tree.between(start, min(stop, start + _MAX_VALUE))


def _json_ld(tree: Tree) -> Iterator[Any]:
    """Each block on its own, so that a broken one costs no other."""
    for node in tree.by_tag["script"]:
        if "ld+json" in tree.get(node, "type").lower():
            yield from read_json(tree.elements[node].text or "")


def _with_parts_in_place(documents: list[Any]) -> list[Any]:
    """A graph may name a product's offers by their ids. Move each to its product."""
    tops = [top for document in documents for top in as_list(document) if isinstance(top, dict)]
    nodes = [node for top in tops for node in as_list(top.get("@graph")) if isinstance(node, dict)]
    by_id = {_first_text(node.get("@id")): node for node in (*tops, *nodes)[:_MAX_ENTITIES]}
    by_id.pop("", None)
    for owner in (*tops, *nodes) if len(by_id) else ():
        for key in filter(owner.__contains__, _PARTS):
            for part in as_list(owner[key]):
                is_reference = isinstance(part, dict) and part.keys() <= {"@id", "@type"}
                target = by_id.pop(_first_text(part.get("@id")), None) if is_reference else None
                if target is not None and target is not owner:
                    part.update(target)
                    target.clear()
    return documents


def _kind(entity: Entity) -> str:
    return _local_name(_first_text(entity.get("@type")).strip("/ "))[:40]


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value


def _first_text(value: Any) -> str:
    return _literal(_first(value), "") or ""


def stated(claim: Claim, label: str) -> str:
    """Another property of the entity that makes the claim."""
    return _first_text((claim.entity or {}).get(label))
