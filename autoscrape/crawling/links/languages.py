"""Staying in the start page's language."""

from __future__ import annotations

import re
from collections import Counter

from babel import localedata

from autoscrape.crawling.links.page_links import all_links, site_parameters
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.visit import Visit
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text import currencies, urls
from autoscrape.extraction.text.url_meaning import is_language
from autoscrape.urls.site import Site

_LANGUAGE_IN_NAME = re.compile(r"[-_.]([a-z]{2})(?:[-_][a-zA-Z]{2,4})?\.xml")
_LOCALE = re.compile(r"[a-z]{2}(?:[-_](?:[a-z]{2}|han[st]))?")
_UNKNOWN = "?"
_NEARLY_ALL = 0.7


def _in_query(query: dict[str, str]) -> str:
    return next((value.lower() for name, value in query.items() if is_language(name)), "")


def locale_of(url: str) -> str:
    """What may stand for a language: a parameter's value, a first folder or a subdomain."""
    folder, label = urls.split(url).path[1:].partition("/")[0], Site.of(url).partition(".")[0]
    return _in_query(urls.query_of(url)) or next(
        filter(_LOCALE.fullmatch, (folder.lower(), label)), ""
    )


def _language_of(page: Page) -> str:
    return page.language[:2].lower()


def speaking_as(visit: Visit, page: Page) -> Visit:
    """The visit, with this page's language as the one to stay in."""
    language, locale = _language_of(page), locale_of(page.url or "")
    names = {language, (currencies.country_of_language(page.language) or "").lower()}
    if names.isdisjoint(re.split("[-_]", locale)):  # as /tv/ is a category
        locale = _in_query(urls.query_of(page.url))
    locale = _in_query(site_parameters(page)) or locale or _locale_of_links(page)
    return visit._replace(language=language or _UNKNOWN, locale=locale)


def _locale_of_links(page: Page) -> str:
    """A translated copy keeps nearly all its links under its locale, unlike a category `/tv/`."""
    locales = Counter(locale_of(link.url) for link in all_links(page))
    locale, count = next(iter(locales.most_common(1)), ("", 0))
    return locale if count >= _NEARLY_ALL * locales.total() and _is_a_language(locale) else ""


def _is_a_language(locale: str) -> bool:
    return bool(locale) and localedata.exists(locale[:2])


def is_foreign_link(record: SiteRecord, url: str, visit: Visit) -> bool:
    locale = locale_of(url)
    if locale == visit.locale:
        return False
    if locale and (
        visit.locale or (_in_query(urls.query_of(url)) and locale[:2] != visit.language)
    ):
        return True
    return f"{visit.language} {locale}" in record.state.foreign_locales


def is_foreign_sitemap(url: str, visit: Visit) -> bool:
    """Judge by a language in its name, on a site whose URLs name theirs."""
    named = _LANGUAGE_IN_NAME.search(urls.split(url).path)
    is_a_language = named and localedata.exists(named[1]) and named[1] != "id"
    return bool(visit.locale and is_a_language and named and named[1] not in visit.locale)


def is_foreign_page(record: SiteRecord, page: Page, visit: Visit) -> bool:
    """Tell whether the page is in another language, and if so remember its part of the site."""
    locale, languages = locale_of(page.url or ""), {_language_of(page), visit.language}
    is_a_copy = locale and not visit.locale and locale == _locale_of_links(page)
    if locale == visit.locale or not (is_a_copy or len(languages - {"", _UNKNOWN}) == 2):
        return False
    if (part := f"{visit.language} {locale}") not in record.state.foreign_locales:
        record.state.foreign_locales.append(part)
    return True
