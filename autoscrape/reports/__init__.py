"""The explanation of a page and the report of a crawl. Private."""
