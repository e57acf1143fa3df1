"""What the fields of several page types have in common."""
