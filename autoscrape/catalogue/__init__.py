"""What is known of products across crawls: their identifiers, history and changes."""
