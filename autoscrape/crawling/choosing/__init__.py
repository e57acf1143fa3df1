"""Which links are worth a request, and which items are new."""
