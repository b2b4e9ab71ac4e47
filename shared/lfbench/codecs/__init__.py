"""Codecs behind one contract, and the search for a target rate."""
