"""A parsed page and what can be seen on it. Nothing here knows a model."""
