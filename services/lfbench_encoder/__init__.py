"""The service on the queue "encode": coding and decoding."""
