"""The main product's category. No labels exist for it, so its weights are the priors."""

from __future__ import annotations

from bisect import bisect_left
from itertools import islice

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.name import anchor_of, is_about, name_key
from autoscrape.extraction.text.normalising import squash, tidy
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.voters import claim_vote

_MAX_STEPS = 8
_WAYS_BACK = frozenset({"home", "previous", "back"})
_MOST_OF_A_STEP = 0.45


def _trails(extractor: Extractor) -> list[Candidate[str]]:
    """The breadcrumb trail between the home page and the product, joined by ` > `."""
    markup, tree = extractor.page.markup, extractor.tree
    trails: list[tuple[list[str], Vote]] = [
        ([claim.value], claim_vote(claim, is_about(extractor, claim.subject)))
        for claim in markup.find("category", "product:category")[:1]
        if "://" not in claim.value and not claim.value.isdigit()
    ]
    if "breadcrumblist" in markup.kinds:
        names = (c for c in markup.find("name") if c.source == "jsonld")
        steps = [claim.value for claim in names if claim.aside and not claim.subject]
        trails.append((steps, Vote(NOWHERE, "trail", ["claimed"])))
    if crumbs := _crumbs(extractor, reach=10 if trails else 40):
        steps = [tidy(tree.text_of(node)) for node in crumbs]
        trails.append((steps, Vote(crumbs[0], "trail", ["shown"])))

    product, candidates = name_key(extractor), []
    for steps, vote in trails:
        kept = [
            step for step in dict.fromkeys(steps) if _is_category(extractor.page, step, product)
        ]
        if 0 < len(kept) <= _MAX_STEPS:
            candidates.append(
                Candidate(" > ".join(kept), squash("".join(kept)), vote.voter, [vote])
            )
    return candidates


def _crumbs(extractor: Extractor, reach: int) -> list[int]:
    """The links, within `reach` runs above the name, that stand in a box named as a trail."""
    page, tree, links = extractor.page, extractor.tree, extractor.tree.by_tag["a"]
    run = tree.first_runs[or_root(anchor_of(extractor))]
    start, stop = (
        bisect_left(links, edge, key=tree.first_runs.__getitem__)
        for edge in (run - reach + 1, run + 6)
    )
    return [
        link
        for link in filter(tree.length, links[start:stop])
        if any("crumb" in page.hints(box) for box in islice(tree.lineage(link), 1, 5))
    ]


def _is_category(page: Page, step: str, product: str) -> bool:
    key = squash(step)
    is_the_product = key == product or (len(key) > 15 and key[:15] == product[:15])
    if not key or len(step) > 150 or is_the_product or key in page.site_names:
        return False
    return not any(
        stop - start > _MOST_OF_A_STEP * len(step) or (start == 0 and "back" in concepts)
        for start, stop, concepts in page.lexicon.find(step)
        if not _WAYS_BACK.isdisjoint(concepts)
    )


CATEGORY = Field(
    name="category",
    nominate=_trails,
    holder="product",
    label="",
    priors={
        "markup": {"same subject": 1, "meta": 1, "other subject": -4},
        "trail": {"claimed": 3, "shown": 2},
    },
)
