"""What a crawl takes from earlier nights, to spare requests and to order the rest."""
