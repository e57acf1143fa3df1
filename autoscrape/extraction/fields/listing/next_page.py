"""The link to a listing's next page."""

from __future__ import annotations

from w3lib.url import canonicalize_url

from autoscrape.extraction.document.class_names import read_names
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.fields.shared.agreement import same_address
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.signals.pagers import current_number, next_controls
from autoscrape.extraction.signals.priors import alike
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_meaning import page_number
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators
from autoscrape.extraction.voting.voters import own_votes

_ARROWS = {
    **dict.fromkeys(">›→＞▶►❯〉⟩", "arrow"),
    **dict.fromkeys(("»", ">>", "≫"), "double arrow"),
}
_MAX_CANDIDATES = 30


def _links(extractor: Extractor) -> list[Candidate[str]]:
    page, tree = extractor.page, extractor.tree
    current = current_number(page)
    controls = next_controls(page, current)
    here = page.url and canonicalize_url(page.url)
    candidates: list[Candidate[str]] = []
    for node in (*controls, *tree.by_tag["link"], *tree.by_tag["a"]):
        signals = (
            ["next_number", "control"]
            if node in controls
            else _claims_to_be_next(page, node, current)
        )
        url = page.link(controls.get(node) or tree.get(node, "href")) if signals else None
        if not url or canonicalize_url(url) == here or page.is_off_site(url):
            continue
        # A link may carry the number of the page that it leaves, too.
        numbers = [page_number(f"?{name}={value}") for name, value in urls.query_of(url).items()]
        number = current + 1 if current + 1 in numbers else page_number(url)
        signals += ["stands", f"<{tree.tags[node]}>"]
        signals += indicators(
            disabled=page.is_disabled(node),
            same_path=urls.split(url).path == urls.split(page.url).path,
            number_follows=number == current + 1,
            number_behind=number is not None and number <= current and page_number(page.url),
            number_skips=number is not None and number > current + 1,
            unnumbered=not any(map(str.isdigit, url.partition("//")[2].partition("/")[2])),
        )
        votes = [Vote(node, "link", signals), *own_votes(extractor.page, node)]
        candidates.append(Candidate(url, canonicalize_url(url), node, votes))
        if len(candidates) == _MAX_CANDIDATES:
            break
    return candidates


def _claims_to_be_next(page: Page, node: int, current: int) -> list[str]:
    tree = page.tree
    signals = indicators(rel_next="next" in tree.get(node, "rel").lower().split())
    if tree.tags[node] == "link" or tree.length(node) > 30:
        return signals
    text = tree.text_of(node)
    label = f"{text} {tree.get(node, 'aria-label')} {tree.get(node, 'title')}"
    names = f"{tree.classes(node)} {tree.classes(tree.parents[node])}"
    if not text and tree.ends[node] > node + 1:
        label += tree.get(node + 1, "alt")
        names += f" {tree.classes(node + 1)} {tree.get(node + 1, 'src')[-30:]}"
    concepts = page.lexicon.concepts(label)
    signals += indicators(
        says_next="next" in concepts,
        says_more="more" in concepts,
        named_next="next" in names.lower() and "next" in read_names(names)[0],
        next_number=_shows_number(tree, node, text, current + 1),
        icon=not text and "right" in names and "pager" in page.region(node),
    )
    if text in _ARROWS:
        signals.append(_ARROWS[text])
    return signals and signals + indicators(says_previous="previous" in concepts)


def _shows_number(tree: Tree, link: int, text: str, number: int) -> bool:
    """Words for screen readers may stand beside it, if the link's address bears it out."""
    texts = [text]
    runs = tree.runs[tree.first_runs[link] : tree.last_runs[link]]
    if len(runs) > 1 and page_number(tree.get(link, "href")) == number:
        texts += runs
    return any(shown.strip("[] ").lstrip("0") == str(number) for shown in texts)


NEXT_PAGE = Field(
    name="next_page",
    nominate=_links,
    holder="listing",
    agrees=same_address,
    priors={
        "link": {
            **alike(2, "rel_next says_next number_follows"),
            **alike(1, "next_number arrow control"),
            **alike(-2, "number_skips unnumbered"),
            **alike(-4, "number_behind says_previous"),
        },
        "region": {"pager": 1, "slider": -2},
    },
    fixed={"link": {"disabled": -15}},
)
