"""What every request passes through, whether for a page, a style sheet or the browser."""
