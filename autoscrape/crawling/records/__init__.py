"""What a crawl stores: one record for each site, all in the job's one file."""
