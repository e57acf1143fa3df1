"""A ready-to-run Scrapy project. Put spiders of your own beside its settings."""
