"""Votes, from their tables to a quality scale."""
