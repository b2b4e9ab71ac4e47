"""The service on the queue "scale". No kind of job is routed to it yet."""
