"""The generic spiders, for subclassing."""

from autoscrape.crawling.articles import ArticlesSpider
from autoscrape.crawling.products import ProductsSpider

__all__ = ["ArticlesSpider", "ProductsSpider"]
