"""The service on the queue "score": metrics and previews."""
