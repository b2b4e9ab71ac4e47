"""The metrics that need torch."""
