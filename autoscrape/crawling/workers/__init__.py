"""One crawl on several cores: each worker process takes whole sites."""
