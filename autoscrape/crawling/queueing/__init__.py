"""When each request goes out, and what is kept of it meanwhile."""
