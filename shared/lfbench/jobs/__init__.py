"""What the services share: the benchmark file, the plan, job messages and the store."""
