"""The files that a run writes, made from its results alone."""
