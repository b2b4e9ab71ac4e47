"""Dense grids from sparse ones."""
