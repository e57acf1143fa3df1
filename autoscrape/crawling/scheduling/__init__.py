"""Which request is sent next, and what follows when one fails."""
