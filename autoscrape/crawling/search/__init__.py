"""Asking shops for chosen products, in place of crawling all that they have."""
