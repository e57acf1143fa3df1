"""What can be seen on a page before any model is applied. Each part is read on first use."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from autoscrape.extraction.document.class_names import active, read_names
from autoscrape.extraction.document.css.sources import SheetFinder
from autoscrape.extraction.document.markup import Markup
from autoscrape.extraction.document.prices import Price, find_prices
from autoscrape.extraction.document.state import ScriptState
from autoscrape.extraction.document.styles import Styles
from autoscrape.extraction.document.tree import NOWHERE, Tree, or_root
from autoscrape.extraction.text import currencies, urls
from autoscrape.extraction.text.amounts import Amount, Notation
from autoscrape.extraction.text.domains import domain_of, split_host
from autoscrape.extraction.text.lexicon import Hit, Lexicon
from autoscrape.extraction.text.normalising import squash, tidy

_REGION_TAGS = frozenset(
    "a article aside blockquote button figcaption figure footer form h1 h2 h3 h4 header label li "
    "main nav pre select table time".split()
)
_SCRIPTS = {
    "ja": re.compile("[\u3041-\u30fa]{2}"),
    "ko": re.compile("[\uac00-\ud7a3]{2}"),
    "zh": re.compile("[\u4e00-\u9fff]{4}"),
}
_EAST_ASIAN = re.compile("[\u3041-\ud7a3]")
_WORDED_AMOUNT = re.compile(r"\n(?:([^\W\d]{2,4})\s\d[\d., ]*|\d[\d., ]*\s([^\W\d]{2,4})\.?)(?=\n)")
_MAX_BUTTON_LABEL = 20
_BUTTON_TYPES = ("submit", "image", "button")
_PRICE_LABELS = frozenset({"price", "sale", "regular"})
_LABEL_REACH = 12  # characters
_MAX_WORDED = 1_000_000  # characters of text that are searched for words
_MAX_TITLE = 400
_CONTROL_LEVELS = 3  # from a button's text up to its list item
LABEL_LIMIT = 70  # characters; a longer run is prose
_PAGE_WIDE = 0.8  # of the text, from which a wrapper's names say nothing of one place
_TELLING_MATCHES, _OVERRULING_MATCHES = 5, 20  # of a script, against what the page declares


class Page:
    def __init__(
        self,
        tree: Tree,
        url: str | None,
        lexicon: Lexicon,
        *,
        bare: bool = False,
        from_card: bool = False,
        encoding: str = "utf-8",
        find_sheet: SheetFinder | None = None,
    ) -> None:
        """A `bare` page is read as if it had no markup and no scripts."""
        self.tree = tree
        self.lexicon = lexicon
        self.from_card = from_card  # whether a product's card led here
        self._encoding = encoding
        self.find_sheet = find_sheet  # may be set until the styles are first used
        self.markup = Markup(None if bare else tree)
        self.state = ScriptState(None if bare else tree)
        self.memo: dict[Any, Any] = {}
        self._names: dict[int, tuple[tuple[str, ...], tuple[str, ...]]] = {}
        self._regions: dict[int, tuple[str, ...]] = {NOWHERE: ()}
        self.url = urls.absolute(None, url or "") or self.canonical(None)
        bases = (urls.absolute(self.url, tree.get(node, "href")) for node in tree.by_tag["base"])
        self.base = next(bases, None) or self.url

    @cached_property
    def styles(self) -> Styles:
        return Styles(self.tree, self.base, self.find_sheet)

    def canonical(self, base: str | None) -> str | None:
        tree = self.tree
        links = (n for n in tree.by_tag["link"] if tree.get(n, "rel").lower() == "canonical")
        href = next((tree.get(node, "href") for node in links), "") or self.markup.first("og:url")
        return urls.absolute(base, urls.unescaped(href))

    def link(self, href: str) -> str | None:
        url = urls.absolute(self.base, href)
        if url and self._encoding != "utf-8" and not url.partition("?")[2].isascii():
            return urls.escaped(url, self._encoding)
        return url

    def is_off_site(self, url: str) -> bool:
        """Never on a page whose own URL is unknown."""
        return domain_of(url) != domain_of(self.url or url)

    @cached_property
    def title(self) -> str:
        titles = (self.tree.elements[node].text for node in self.tree.by_tag["title"])
        return tidy(next(titles, None) or "")[:_MAX_TITLE]

    @cached_property
    def title_key(self) -> str:
        return squash(self.title)

    @cached_property
    def social_title(self) -> str:
        return self.markup.first("og:title", "twitter:title")[:_MAX_TITLE]

    @cached_property
    def site_names(self) -> frozenset[str]:
        """What the site calls itself, squashed."""
        name, suffix = split_host(urls.split(self.url).hostname or "")
        claimed = self.markup.find("og:site_name", "application-name", "publisher")
        names = [name, name + suffix, f"www{name}{suffix}", *(claim.value for claim in claimed)]
        names += [self.tree.text_of(node)[:80] for node in self._home_links()]
        return frozenset(filter(None, map(squash, names)))

    def _home_links(self) -> Iterator[int]:
        """They stand first on the page, or fill a heading."""
        tree, links = self.tree, self.tree.by_tag["a"]
        headed = (link for h1 in tree.by_tag["h1"][:3] for link in tree.inside(h1, links)[:1])
        for node in (*links[:8], *headed):
            href = tree.get(node, "href")
            target = urls.split(href)
            is_own = target.netloc in ("", urls.split(self.url).netloc)
            if (
                is_own
                and not target.query
                and (target.path == "/" or (target.netloc and not target.path))
            ):
                yield node

    @cached_property
    def language(self) -> str:
        """The script where it is telling, since templates often declare English."""
        declared = self.tree.get(0, "lang") or self.tree.get(0, "xml:lang")
        declared = (declared or self.markup.first("og:locale")).strip()[:20]
        sample = self.title + self.tree.text[:2000]
        least = _OVERRULING_MATCHES if declared[:2] in _SCRIPTS else _TELLING_MATCHES
        for language, script in _SCRIPTS.items() if _EAST_ASIAN.search(sample) else ():
            if len(script.findall(sample)) > least:
                return declared if declared.startswith(language) else language
        return declared

    @cached_property
    def domain_currency(self) -> str | None:
        _, suffix = split_host(urls.split(self.url).hostname or "")
        return currencies.currency_of(currencies.country_of_suffix(suffix))

    @cached_property
    def hits(self) -> list[Hit]:
        return list(self.lexicon.find(self.tree.text[:_MAX_WORDED]))

    @cached_property
    def _hit_starts(self) -> list[int]:
        return [hit[0] for hit in self.hits]

    def hits_between(self, start: int, stop: int) -> list[Hit]:
        starts = self._hit_starts
        return self.hits[bisect_left(starts, start) : bisect_left(starts, stop)]

    def concepts_between(self, start: int, stop: int) -> list[str]:
        hits = self.hits_between(start, stop)
        return list({concept: None for hit in hits for concept in hit[2]}) if hits else []

    @cached_property
    def hits_of(self) -> dict[str, list[Hit]]:
        by_concept = defaultdict(list)
        for hit in self.hits:
            for concept in hit[2]:
                by_concept[concept].append(hit)
        return by_concept

    @cached_property
    def mentions(self) -> dict[str, list[int]]:
        """For each concept, the short runs that mention it: labels and buttons, not prose."""
        tree, mentions = self.tree, defaultdict(list)
        for start, _, concepts in self.hits:
            run = tree.run_at(start)
            if tree.run_lengths[run] < LABEL_LIMIT:
                for concept in concepts:
                    mentions[concept].append(run)
        return mentions

    @cached_property
    def buy_buttons(self) -> list[int]:
        tree = self.tree
        buttons = {tree.run_nodes[run] for run in self.mentions["buy"]}
        if not buttons:  # in a language with no list, class names still tell
            buttons = {node for node in tree.by_tag["button"][:100] if "buy" in self.hints(node)}
        # Buttons with no text of their own: inputs and icons.
        icons = [node for node in tree.by_tag["button"][:300] if not tree.length(node)]
        inputs = tree.by_tag["input"][:300]
        for node in icons[:30] + [
            n for n in inputs if tree.get(n, "type").lower() in _BUTTON_TYPES
        ]:
            label = tree.get(node, "value") or tree.get(node, "alt")
            names = f"{tree.classes(node)} {tree.get(node, 'id')} {tree.get(node, 'name')}"
            if "buy" in read_names(names)[0] or (label and "buy" in self.lexicon.concepts(label)):
                buttons.add(node)
        # A link's picture may be a button.
        short = ((node, alt) for node, alt in self.alts.items() if len(alt) < _MAX_BUTTON_LABEL)
        buttons.update(node for node, alt in short if "buy" in self.lexicon.concepts(alt))
        return sorted(buttons)

    @cached_property
    def alts(self) -> dict[int, str]:
        """The first pictures' labels, in lower case."""
        pictures = self.tree.by_tag["img"][:200]
        return {node: self.tree.get(node, "alt").strip().lower() for node in pictures}

    @cached_property
    def title_nodes(self) -> list[int]:
        """The h1s, and nodes whose text is a good part of the title."""
        tree = self.tree
        title = f"{self.title}\n{self.social_title}".lower()
        least, most = max(4, min(len(self.title) // 4, 20)), len(title)
        runs = tree.runs_of_length({*range(least, most + 1)})
        matching = (tree.run_nodes[run] for run in runs if tree.runs[run].lower() in title)
        return sorted({*matching, *(node for node in tree.by_tag["h1"] if tree.length(node))})

    @cached_property
    def prices(self) -> list[Price]:
        return find_prices(self.tree, self.notation, self._calls_it_a_price)

    @cached_property
    def language_currency(self) -> str | None:
        return currencies.currency_of(currencies.country_of_language(self.language))

    @cached_property
    def notation(self) -> Notation:
        tree = self.tree
        in_price_boxes = [
            currencies.signs()[sign][0]
            for line in _WORDED_AMOUNT.finditer(tree.text, 0, _MAX_WORDED)
            if (sign := line[1] or line[2]) in currencies.local_signs()
            and self.is_named(tree.run_nodes[tree.run_at(line.start() + 1)], "price")
        ]
        likely = (self.markup.currency, self.domain_currency, self.language_currency)
        codes = tuple(code for code in dict.fromkeys((*likely, *in_price_boxes[:1])) if code)
        return Notation(codes, self.language[:2])

    def _calls_it_a_price(self, amount: Amount, node: int) -> bool:
        """By a class name, by markup or by a label."""
        tree, start = self.tree, amount.start
        fills_run = tree.run_lengths[tree.run_at(start)] == amount.stop - start
        return (
            self.is_named(node, "price")
            or (fills_run and "price" in self.hints(tree.wrapper(node)))
            or self.markup.properties.get(node) == "price"
            or not _PRICE_LABELS.isdisjoint(self.concepts_between(start - _LABEL_REACH, start))
        )

    @cached_property
    def price_nodes(self) -> list[int]:
        return sorted(price.node for price in self.prices)

    @cached_property
    def price_runs(self) -> list[int]:
        return [price.run for price in self.prices]

    def prices_in(self, node: int) -> list[Price]:
        runs, tree = self.price_runs, self.tree
        return self.prices[
            bisect_left(runs, tree.first_runs[node]) : bisect_left(runs, tree.last_runs[node])
        ]

    def hints(self, node: int) -> tuple[str, ...]:
        return (self._names.get(node) or self._read_names(node))[0]

    def names(self, node: int) -> tuple[str, ...]:
        """The node's hints, and the words of its class and id."""
        return (self._names.get(node) or self._read_names(node))[1]

    def is_named(self, node: int, hint: str) -> bool:
        """Whether the node or its parent has the hint."""
        return hint in self.hints(node) or hint in self.hints(or_root(self.tree.parents[node]))

    def is_disabled(self, control: int) -> bool:
        tree = self.tree
        return any(
            "disabled" in tree.elements[holder].attrib
            or tree.get(holder, "aria-disabled") == "true"
            or "disabled" in self.hints(holder)
            for holder in islice(tree.lineage(control), _CONTROL_LEVELS)
        )

    def _read_names(self, node: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
        identifier, classes = self.tree.elements[node].get(b"id"), active(self.tree.classes(node))
        names = self._names[node] = read_names(f"{identifier} {classes}" if identifier else classes)
        return names

    def region(self, node: int) -> tuple[str, ...]:
        """The hints and telling tags of the node and its ancestors, page-wide wrappers aside."""
        tree, regions, unknown = self.tree, self._regions, []
        while node not in regions:
            unknown.append(node)
            node = tree.parents[node]
        region, most = regions[node], _PAGE_WIDE * len(tree.text)
        for node in reversed(unknown):
            own = self.hints(node) if tree.length(node) < most else ()
            if tree.tags[node] in _REGION_TAGS:
                own = (*own, f"<{tree.tags[node]}>")
            if own:
                region = tuple(dict.fromkeys(region + own))
            regions[node] = region
        return region
