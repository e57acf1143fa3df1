"""The generic spiders, and how they choose links. Private."""
