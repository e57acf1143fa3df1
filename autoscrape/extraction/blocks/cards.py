"""Where siblings repeat: the cards of grids, carousels and recommendations."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice

from autoscrape.extraction.blocks.scripted_boxes import is_scripted_box
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, Tree, or_root

_MAX_CARD_TEXT = 2500
_MAX_CARDS = 1000
_MAX_LONE_PRICES = 6  # on a page whose one card may stand alone
_MAX_LONE_TEXT = 500
_LEAST_NAME = 4  # characters
_CARD_HEADINGS = ("h2", "h3", "h4", "h5")
_CARD_LEVELS = 5  # from a price up to a lone card
_LINKS_READ = 6
_LEAST_IN_MENU, _LEAST_IN_COLUMN = 4, 12  # pages named, by bare links or among other content
_MENU_COVER = 0.9  # of a bare menu's text, that its links hold
_NAME_SHARE = 1 / 4  # of a card's text, from which a link is its name
_ALIKE_SHARE = 2 / 3  # of a grid's nodes that are of one size
_ROW_COVER_PICTURED, _ROW_COVER = 0.3, 0.8  # of a row's text that its cards hold
_PICTURES = (".jpg", ".jpeg", ".png", ".webp")
_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d]{4}|[^\x00-\u0e00\W\d]{2}")


@dataclass(slots=True, eq=False)
class Card:
    node: int
    grid: tuple[int, ...]  # all the cards of the same shape, whatever row they are in


@memoized
def find_cards(page: Page) -> list[Card]:
    tree = page.tree
    priced = tree.ancestry(_seeds(page))
    shapes = defaultdict(list)
    siblings = Counter(map(tree.parents.__getitem__, priced))
    known = _shapes(page)
    for node in sorted(priced):  # parents first, so no path is walked twice
        shape = known[node] = hash((known[tree.parents[node]], tree.tags[node]))
        shapes[shape].append(node)
    # Only a shape that somewhere stands beside another offer can be a card's.
    repeated = (
        nodes
        for nodes in shapes.values()
        if len(nodes) > 1 and any(siblings[tree.parents[n]] > 1 for n in nodes)
    )
    grids = [
        grid
        for nodes in repeated
        for grid in _grids(page, [n for n in nodes if _may_be_card(page, n)])
    ]
    if not any(page.prices_in(node) for grid in grids for node in grid):
        grids += _lone_card(page)
    chosen = _one_level(tree, grids)
    cards: dict[int, Card] = {}
    for grid in chosen:
        whole = tuple(sorted({*grid, *_unpriced_siblings(page, grid, priced)}))
        cards.update({node: Card(node, whole) for node in whole})
    return [cards[node] for node in sorted(cards)][:_MAX_CARDS]


def _seeds(page: Page) -> list[int]:
    """Cards grow from prices or, in a sortable list whose prices a script adds, from pictures."""
    if len(page.prices) < 2 and page.mentions["sort"] and not page.markup.first("datepublished"):
        return [n for n in page.tree.by_tag["img"][:_MAX_CARDS] if not _leaves_the_site(page, n)]
    return page.price_nodes


def _leaves_the_site(page: Page, picture: int) -> bool:
    link = page.tree.enclosing(picture, "a")
    url = link != NOWHERE and page.link(page.tree.get(link, "href"))
    return bool(url and page.is_off_site(url))


def _lone_card(page: Page) -> list[list[int]]:
    """A small listing may hold only one card."""
    tree = page.tree
    for found in page.prices if len(page.prices) <= _MAX_LONE_PRICES else ():
        for node in islice(tree.lineage(found.node), _CARD_LEVELS):
            if tree.length(node) > _MAX_LONE_TEXT or _is_more_than_a_card(page, node):
                break
            if is_teaser(page, node):
                return [[node]]
    return []


def _is_more_than_a_card(page: Page, node: int) -> bool:
    tree = page.tree
    headings = sum(tree.count(node, tree.by_tag[tag]) for tag in _CARD_HEADINGS)
    marks = tree.by_tag["h1"], tree.by_tag["select"], page.title_nodes
    return headings > 1 or any(tree.count(node, nodes) for nodes in marks)


def is_teaser(page: Page, node: int) -> bool:
    """Whether the node names another page: in a linked heading, or with that page's picture."""
    tree = page.tree
    if tree.count(node, page.title_nodes):
        return False
    links = tree.inside(node, tree.by_tag["a"])[:_LINKS_READ]
    pictured = {tree.get(a, "href") for a in links if tree.count(a, tree.by_tag["img"])}
    is_named = any(tree.length(a) > _LEAST_NAME and tree.get(a, "href") in pictured for a in links)
    return bool(is_named or _heading_links(tree, node)) and leads_away(page, node)


def heading_link(tree: Tree, heading: int) -> int:
    """The link that holds all of a heading's text."""
    links = (*tree.inside(heading, tree.by_tag["a"])[:1], tree.enclosing(heading, "a"))
    return next(
        (a for a in links if a != NOWHERE and tree.length(a) >= tree.length(heading) > 0), NOWHERE
    )


def _heading_links(tree: Tree, node: int) -> list[int]:
    headings = (h for tag in _CARD_HEADINGS for h in tree.inside(node, tree.by_tag[tag])[:1])
    return [link for heading in headings if (link := heading_link(tree, heading)) != NOWHERE]


@memoized
def leads_away(page: Page, card: int) -> bool:
    """Whether the card pictures or names another page, unlike a page's own repeated boxes."""
    tree, links = page.tree, []
    if tree.count(card, tree.by_tag["img"]):
        links = [
            link
            for link in tree.inside(card, tree.by_tag["a"])[:_LINKS_READ]
            or [tree.enclosing(card, "a")]
            if link != NOWHERE
            and (
                tree.count(link, tree.by_tag["img"])
                or tree.length(link) > _NAME_SHARE * tree.length(card)
            )
        ]
    for link in links or _heading_links(tree, card):
        url = page.link(tree.get(link, "href"))
        if url and not url.lower().endswith(_PICTURES):
            return url != page.url
        if page.base is None and tree.get(link, "href")[:1] not in "#":
            return True
    return False


@memoized
def _cards_by_node(page: Page) -> list[Card | None]:
    ends = page.tree.ends
    owners: list[Card | None] = [None] * len(ends)
    for card in find_cards(page):
        owners[card.node : ends[card.node]] = [card] * (ends[card.node] - card.node)
    return owners


def card_around(page: Page, node: int) -> Card | None:
    return None if node == NOWHERE else _cards_by_node(page)[node]


@memoized
def _shapes(page: Page) -> dict[int, int]:
    return {NOWHERE: 0}


def shape_of(page: Page, node: int) -> int:
    """A number that nodes share when the tags on their paths from the root are the same."""
    tree, shapes, unknown = page.tree, _shapes(page), []
    while node not in shapes:
        unknown.append(node)
        node = tree.parents[node]
    shape = shapes[node]
    for node in reversed(unknown):
        shape = shapes[node] = hash((shape, tree.tags[node]))
    return shape


def _may_be_card(page: Page, node: int) -> bool:
    tree = page.tree
    if tree.length(node) > _MAX_CARD_TEXT or tree.size(node) < 2:
        return False
    pictured = tree.count(node, tree.by_tag["img"])
    if not (pictured or tree.count(node, tree.by_tag["a"]) or is_scripted_box(tree, node)):
        return False
    return bool(pictured or _LETTERS.search(tree.text, *tree.span(node)))


def _is_menu(tree: Tree, node: int) -> bool:
    """A side column or a list of categories, though it may show an offer among its links."""
    links, pictures = tree.inside(node, tree.by_tag["a"]), tree.by_tag["img"]
    if len(links) < _LEAST_IN_MENU:
        return False
    named = [a for a in links if tree.length(a) > _LEAST_NAME and not tree.count(a, pictures)]
    targets = len({tree.get(link, "href").partition("#")[0] for link in named})
    is_all_links = sum(map(tree.length, named)) > _MENU_COVER * tree.length(node)
    is_plain = is_all_links and not tree.count(node, pictures)
    return targets >= (_LEAST_IN_MENU if is_plain else _LEAST_IN_COLUMN)


def _grids(page: Page, nodes: list[int]) -> list[list[int]]:
    """Split nodes of one shape into runs that look alike and lead to different places."""
    if len(nodes) < 2:
        return []
    tree, alike = page.tree, defaultdict[str, list[int]](list)
    for node in nodes:
        alike[_kind(tree, node)].append(node)
    # Cards may differ in their first class (odd, even, first), but then not in their build.
    if len({(tree.parents[node], _build(tree, node)) for node in nodes}) * 2 <= len(nodes):
        merged = defaultdict[str, list[int]](list)
        for group in alike.values():
            merged[_build(tree, group[0])] += group
        alike = merged
    return [grid for group in alike.values() if (grid := _grid(page, sorted(group)))]


def _own_boxes(page: Page, nodes: list[int]) -> list[int]:
    """A product's own box may be built like its recommendations, but only it has the heading."""
    tree = page.tree
    if len(headed := [node for node in nodes if tree.count(node, tree.by_tag["h1"])]) == 1:
        return headed
    titled = [n for n in nodes if tree.count(n, page.title_nodes) and not leads_away(page, n)]
    return titled if len(titled) == 1 else []


def _grid(page: Page, nodes: list[int]) -> list[int]:
    """Those of the nodes that are cards, if they lead to different places."""
    own = _own_boxes(page, nodes)
    others = [node for node in nodes if node not in own]
    if len(others) < 2:
        small = [node for node in others if not _is_more_than_a_card(page, node)]
        return [node for node in small if own and leads_away(page, node)]
    cards = _of_a_size(page.tree, others)
    if all(_is_menu(page.tree, node) for node in cards):
        return []
    return cards if len({_target(page.tree, node) for node in cards[:6]}) > 1 else []


def _of_a_size(tree: Tree, nodes: list[int]) -> list[int]:
    """Cards come from one template. A page's sections share only a class name."""
    sizes = [tree.size(node) for node in nodes]
    usual, spread = sorted(sizes)[len(sizes) // 2], 2 if len(nodes) < 4 else 4
    alike = [
        n
        for n, size in zip(nodes, sizes, strict=True)
        if usual <= spread * size <= spread**2 * usual
    ]
    return alike if len(alike) >= _ALIKE_SHARE * len(nodes) else []


def _kind(tree: Tree, node: int) -> str:
    return _DIGITS.sub("", tree.classes(node).lstrip().partition(" ")[0])


def _build(tree: Tree, node: int) -> str:
    return " ".join(tree.tags[node : min(node + 3, tree.ends[node])])


def _target(tree: Tree, node: int) -> tuple[str, ...]:
    """Where the card leads, or what it pictures if it has no link."""
    hrefs = (tree.get(link, "href") for link in tree.inside(node, tree.by_tag["a"])[:_LINKS_READ])
    targets = tuple(href for href in hrefs if href[:1] not in "#" and "javascript:" not in href)
    if targets or not (tree.count(node, tree.by_tag["img"]) or is_scripted_box(tree, node)):
        return targets
    return (tree.text_of(node)[:60],)


def _one_level(tree: Tree, grids: list[list[int]]) -> list[list[int]]:
    """Of nested grids, keep the level at which a card is one product.

    Rows and sections give way to the cards in them; a card's own parts give way to the card.
    """
    owners: dict[int, int] = {}  # each chosen card's grid
    for index, grid in sorted(enumerate(grids), key=lambda pair: -tree.depths[pair[1][0]]):
        chosen = sorted(owners)
        inner = {node: tree.inside(node, chosen) for node in grid}
        if any(_is_row(tree, node, list(parts), owners) for node, parts in inner.items()):
            continue
        for node, parts in inner.items():
            for part in parts:
                del owners[part]
            owners[node] = index
    kept = defaultdict(list)
    for node in sorted(owners):
        kept[owners[node]].append(node)
    return list(kept.values())


def _is_row(tree: Tree, node: int, parts: list[int], owners: dict[int, int]) -> bool:
    if len(parts) <= len({owners[part] for part in parts}):
        return False
    pictured = sum(1 for part in parts if tree.count(part, tree.by_tag["img"]))
    covered = sum(map(tree.length, parts)) / max(tree.length(node), 1)
    return covered > (_ROW_COVER_PICTURED if pictured > 1 else _ROW_COVER)


def _unpriced_siblings(page: Page, grid: list[int], priced: set[int]) -> list[int]:
    """Sold-out cards often show no price."""
    tree = page.tree
    kinds = {(_kind(tree, node), _build(tree, node)) for node in grid}
    return [
        node
        for parent in {or_root(tree.parents[node]) for node in grid}
        for node in tree.children(parent)
        if node not in priced
        and tree.length(node)
        and (_kind(tree, node), _build(tree, node)) in kinds
        and _may_be_card(page, node)
    ]


@memoized
def holds_cards(page: Page, node: int) -> bool:
    prices = page.tree.inside(node, page.price_nodes)
    cards = (card_around(page, price) for price in (*prices[:1], *prices[-1:]))
    return any(card and card.node > node for card in cards)
