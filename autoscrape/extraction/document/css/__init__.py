"""Style sheets as a desktop browser applies them, before any script has run."""
