"""HTML in, items out. Private, and imports no Scrapy."""
