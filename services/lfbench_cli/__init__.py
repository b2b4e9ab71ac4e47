"""The lfbench command, which hosts every handler in one process pool for local runs."""
