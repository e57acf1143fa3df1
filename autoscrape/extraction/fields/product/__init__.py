"""The fields of a page's main product."""
