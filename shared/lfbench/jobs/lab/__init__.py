"""What a lab adds to local runs: a bucket as the store, and Celery on Redis as the dispatch."""
