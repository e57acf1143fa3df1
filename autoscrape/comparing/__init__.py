"""Matching shops' offers to a user's products, and comparing their prices. It needs no Scrapy."""
