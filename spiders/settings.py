ADDONS = {"autoscrape.Addon": 500}

SPIDER_MODULES = ["spiders", "autoscrape.crawling.products", "autoscrape.crawling.articles"]
LOG_LEVEL = "INFO"

# The generic spiders behave like this anyway; these lines are for spiders that you add here.
USER_AGENT = "autoscrape (Scrapy)"
ROBOTSTXT_OBEY = True
AUTOTHROTTLE_ENABLED = True
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
