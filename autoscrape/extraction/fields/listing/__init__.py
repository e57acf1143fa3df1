"""The fields of cards and listings."""
