"""What is read from the sites' records: the feed, the report and the history."""
