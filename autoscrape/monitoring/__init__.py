"""What changed since the last crawl, and whether this one can be trusted."""
