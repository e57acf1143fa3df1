"""What the Scrapy components share: a response's analysis, the site rules and style sheets."""
