"""Rendering the pages that need their scripts."""
