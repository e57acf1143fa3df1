"""The item of an article."""

from __future__ import annotations

from autoscrape.extraction.fields.article.authors import authors
from autoscrape.extraction.fields.article.body import body
from autoscrape.extraction.fields.article.container import container
from autoscrape.extraction.fields.article.published import date_published
from autoscrape.extraction.fields.shared.image import image
from autoscrape.extraction.fields.shared.items import own_url, taught_values
from autoscrape.extraction.fields.shared.name import headline
from autoscrape.extraction.text.sites import site_of
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.items import Article, _with_fields


def article(extractor: Extractor, certainty: float) -> list[Article]:
    elect, text = extractor.elect, body(extractor)
    if not (text or elect(headline).winner):
        return []
    trust = elect(headline).share if elect(container).candidates else 0
    item = _with_fields(Article, extractor.model.taught_fields("article"))(
        url=own_url(extractor.page),
        headline=elect(headline).value,
        body=text,
        date_published=elect(date_published).value,
        authors=elect(authors).value,
        image=elect(image, "news").value,
        confidence=round(trust * certainty, 3),
        site=site_of(extractor.page.url),
        **taught_values(extractor, "article"),
    )
    return [item]
