"""The service on the queue "reconstruct". No kind of job is routed to it yet."""
