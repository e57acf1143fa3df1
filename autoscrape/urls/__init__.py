"""Which site a URL belongs to, and which URLs are one page."""
