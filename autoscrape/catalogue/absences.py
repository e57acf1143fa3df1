"""Which of the products that a run did not see have gone."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from autoscrape.catalogue import doubts
from autoscrape.catalogue.following import is_same
from autoscrape.catalogue.products import Known
from autoscrape.catalogue.sightings import Sighting, SiteRun, parent_of
from autoscrape.urls.page_key import PageKey

_LONGEST_UNREAD = timedelta(days=7)


@dataclass
class Absences:
    missing: list[Known] = field(default_factory=list)  # No card offers them, and no page.
    gone: list[tuple[Known, list[str]]] = field(default_factory=list)  # Each has its doubts.
    unconfirmed: int = 0  # So many would be gone, if fewer had vanished at once.


def absences(known: Iterable[Known], seen: Mapping[str, Sighting], run: SiteRun) -> Absences:
    found = Absences()
    if not run.has_explored:  # A list that was not read may still offer any of them.
        return found
    shown = {
        PageKey.of(s.page_url): s for s in seen.values() if s.variant is None and not s.is_card
    }
    present, gone, unread = list[Known](), list[Known](), list[Known]()
    for product in (product for product in known if not product.gone):
        is_newer = (product.checked_at or "") > run.began_at  # An overlapping run has seen it.
        if product.key in seen or parent_of(product.key) in seen or is_newer:
            present.append(product)
        elif _has_gone(product, shown, run):
            gone.append(product)
        elif any(page in run.unread for page in product.pages):
            unread.append(product)

    is_much = _is_much(_count(gone) + _count(unread), _count(present))
    found.missing = [p for p in (*gone, *unread) if not _is_offered(p, shown, run)]
    has_evidence = set(gone)
    for product in found.missing:
        since = datetime.fromisoformat(product.missing_since or run.began_at)
        absence = datetime.fromisoformat(run.began_at) - since
        if product not in has_evidence:
            if absence >= _LONGEST_UNREAD:
                found.gone.append((product, [doubts.UNREADABLE]))
        elif not is_much:
            found.gone.append((product, []))
        elif absence > timedelta(0):
            found.gone.append((product, [doubts.VANISHED]))
        else:
            found.unconfirmed += product.variant is None
    return found


def _has_gone(product: Known, shown: Mapping[PageKey, Sighting], run: SiteRun) -> bool:
    """Its page says so, or it shows or leads for good to another product."""
    for page in product.pages:
        if there := shown.get(run.moved.get(page, page)):
            return product.variant is not None or not is_same(product, there)
    return any(page in run.gone for page in product.pages)


def _is_offered(product: Known, shown: Mapping[PageKey, Sighting], run: SiteRun) -> bool:
    return any(page in run.offered and page not in shown for page in product.pages)


def _count(products: list[Known]) -> int:
    return sum(product.variant is None for product in products)


def _is_much(absent: int, present: int) -> bool:
    """Tell whether over a third are absent, and at least three; or all of two."""
    return absent >= (3 if present else 2) and 2 * absent > present
