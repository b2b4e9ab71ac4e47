"""The thread that sends ready jobs, hears how they end, and makes up for whatever is lost on the way."""
