"""Sums on tables of results, ours or other tools'."""
