"""Pages that read like something that they are not."""

from __future__ import annotations

from autoscrape.crawling.exporting import vouching
from autoscrape.crawling.links.page_links import all_links, is_page
from autoscrape.crawling.links.places import repeats
from autoscrape.extraction.blocks.cards import card_around
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.page_type import PAGE_TYPE
from autoscrape.extraction.fields.product.availability import AVAILABILITY
from autoscrape.extraction.fields.product.identifiers import labelled_sku
from autoscrape.extraction.fields.product.offer_area import main_button
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.normalising import squash
from autoscrape.items import Product
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey

_HEADINGS = frozenset({"<h1>", "<h2>", "<h3>", "<h4>"})
_FRAME = frozenset({"<header>", "<nav>", "<footer>", "<aside>", "popup"})
_BESIDE = frozenset({"<aside>", "side", "related"})
_SURE = 0.9
_OPENING = 200  # characters
_MAX_CHALLENGE_TEXT, _MAX_CHALLENGE_LINKS = 1500, 10


def is_challenge(page: Page) -> bool:
    """Tell whether the page is a refusal, though its status is 200."""
    tree = page.tree
    is_bare = len(tree.text) < _MAX_CHALLENGE_TEXT and len(tree.by_tag["a"]) < _MAX_CHALLENGE_LINKS
    opening = f"{page.title} {tree.text[:_OPENING]}"
    return is_bare and not page.prices and "blocked" in page.lexicon.concepts(opening)


def says_missing(analysis: Analysis) -> bool:
    """Tell a soft 404. A product on sale may be named 404, and with markup even "Not Found"."""
    page = analysis.extractor.page
    headings = map(page.tree.text_of, page.tree.by_tag["h1"][:2])
    words = [
        text[start:stop]
        for text in (page.title.partition("|")[0], *headings)
        for start, stop, concepts in page.lexicon.find(text[:_OPENING])
        if "missing" in concepts
        and (not text[start:stop].isdigit() or len(text) < 4 * (stop - start))
    ]
    if not words:
        return False
    product = vouching.product_of(analysis)
    may_be_its_name = _is_marked_up(page) or all(map(str.isdigit, words))
    return not (may_be_its_name and product and product.price and _is_sold(analysis))


def _is_marked_up(page: Page) -> bool:
    return any("product" in kind for kind in page.markup.kinds)


def _is_sold(analysis: Analysis) -> bool:
    extractor = analysis.extractor
    return bool(extractor.elect(AVAILABILITY).winner) or main_button(extractor) != NOWHERE


def has_gone(analysis: Analysis) -> bool:
    """Where the promised product is not shown, a plain line of the page's own text will do."""
    page = analysis.extractor.page
    nodes = (page.tree.run_nodes[run] for run in page.mentions["missing"])
    in_text = (
        n for n in nodes if not page.styles.look(n).hidden and _FRAME.isdisjoint(page.region(n))
    )
    is_buyable = (
        analysis.result.page_type == "product" and main_button(analysis.extractor) != NOWHERE
    )
    return says_missing(analysis) or (not is_buyable and any(True for _ in in_text))


def is_hub(analysis: Analysis) -> bool:
    """Tell whether the page is a listing or the home page."""
    parts = urls.split(analysis.extractor.page.url)
    is_home = len(parts.path.strip("/")) <= len("en-gb") and not parts.query
    return is_home or analysis.result.page_type == "listing"


def offers_nothing(analysis: Analysis, product: Product) -> bool:
    """A name alone makes no product, unless a card led to it and nothing says that it has gone."""
    extractor, page = analysis.extractor, analysis.extractor.page
    if product.price is not None:
        return False
    if labelled_sku(extractor) or page.mentions["no_price"]:
        return False
    if page.mentions["missing"] or "basket" in page.lexicon.concepts(product.name or ""):
        return True
    return not (page.from_card or _is_sold(analysis))


def is_evident(analysis: Analysis, product: Product) -> bool:
    """Where nothing promised a product, a buy button is not enough: it may be on every page."""
    extractor, page = analysis.extractor, analysis.extractor.page
    is_sure = extractor.elect(PAGE_TYPE).share >= _SURE
    return bool(
        product.price
        or _is_marked_up(page)
        or is_sure
        or labelled_sku(extractor)
        or page.mentions["no_price"]
    )


def true_page(analysis: Analysis, product: Product) -> str | None:
    """Return where a review form, a print view or a category of one links its product's name."""
    page, anchor = analysis.extractor.page, anchor_of(analysis.extractor)
    own, name = (page.url or "", product.url or ""), squash(product.name or "")
    named = [link for link in all_links(page) if link.text and squash(link.text) == name]
    if any(PageKey.of(link.url) in map(PageKey.of, own) for link in named):
        return None
    for url, _, _, node, _ in named:
        is_name = page.tree.contains(anchor, node) or page.tree.contains(node, anchor)
        is_heading = is_name and not _HEADINGS.isdisjoint(page.region(max(anchor, node)))
        is_aside = node != NOWHERE and not _BESIDE.isdisjoint(page.region(node))
        is_another = (card_around(page, node) or is_aside) and not is_heading
        is_alias = repeats(url, own[1]) and _kind(url) == _kind(own[1])
        is_telling = is_heading or not page.from_card
        if (
            is_telling
            and is_page(url)
            and urls.split(url).path != "/"
            and not (is_another or is_alias)
        ):
            return url
    return None


def _kind(url: str) -> tuple[str, set[str]]:
    """What a page's URLs share under any category."""
    words = {value for value in urls.query_of(url).values() if not any(map(str.isdigit, value))}
    return urls.split(url).path.rstrip("/").rpartition("/")[2], words
