"""The one line of settings."""

from __future__ import annotations

from scrapy.settings import BaseSettings
from scrapy.spiderloader import get_spider_loader
from scrapy.utils.misc import load_object

from autoscrape import exporters
from autoscrape.middlewares import BlocksMiddleware, ItemsMiddleware
from autoscrape.pipelines import VotingPipeline

__all__ = ["Addon"]


class Addon:
    """Installs the components, wherever the user has not placed or disabled them."""

    def update_settings(self, settings: BaseSettings) -> None:
        # After decompression, redirects and retries; and ahead of pipelines that copy items.
        settings.setdefault_in_component_priority_dict(
            "DOWNLOADER_MIDDLEWARES", BlocksMiddleware, 540
        )
        settings.setdefault_in_component_priority_dict("SPIDER_MIDDLEWARES", ItemsMiddleware, 10)
        settings.setdefault_in_component_priority_dict("ITEM_PIPELINES", VotingPipeline, 0)
        exporters._install(settings, "csv", "xml", "xlsx")
        if settings.get("AUTOSCRAPE_HISTORY"):
            recording = load_object("autoscrape.crawling.results.recorder.Recording")
            settings.setdefault_in_component_priority_dict("EXTENSIONS", recording, 0)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        """Offer the generic spiders under the names that the project's own leave free."""
        taken = get_spider_loader(settings).list()
        for name in ("products", "articles"):
            if name not in taken:
                settings.add_to_list("SPIDER_MODULES", f"autoscrape.crawling.{name}")
