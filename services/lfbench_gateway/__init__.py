"""The gateway: the HTTP API, the database, and the coordinator that keeps submissions moving."""
