"""Which of a page's items are exported."""
