"""A product's variants: each source lists them, and the lists are elected and merged."""
