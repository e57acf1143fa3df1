"""Which of a page's links are worth a request."""
