"""Products and articles from any site, with no rules per site.

The names below, and those in `items`, `middlewares`, `pipelines`, `exporters` and `spiders`, are
the public interface. Everything else is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autoscrape.addon import Addon
    from autoscrape.errors import AutoscrapeError, ModelError, PageLimitError
    from autoscrape.extraction.explain import explain
    from autoscrape.extraction.extract import extract
    from autoscrape.extraction.results import Result
    from autoscrape.items import Article, Product
    from autoscrape.scripting import Crawl, crawl

__all__ = [
    "Addon",
    "Article",
    "AutoscrapeError",
    "Crawl",
    "ModelError",
    "PageLimitError",
    "Product",
    "Result",
    "crawl",
    "explain",
    "extract",
]

# Imported on first use, so that the command starts at once and `extract` loads no Scrapy.
_MODULES = {
    "Addon": "addon",
    "Article": "items",
    "AutoscrapeError": "errors",
    "Crawl": "scripting",
    "ModelError": "errors",
    "PageLimitError": "errors",
    "Product": "items",
    "Result": "extraction.results",
    "crawl": "scripting",
    "explain": "extraction.explain",
    "extract": "extraction.extract",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
