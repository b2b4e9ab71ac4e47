"""Codecs that are programs: what they declare, the files that they exchange, and how they are called."""
