"""Strings, amounts, currencies, dates, URLs and word lists. Nothing here knows a tree."""
