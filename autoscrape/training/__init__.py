"""Labelled pages in, a model out. Private."""
