"""The service on the queue "scale": Thurstone scaling and metric evaluation."""
