"""The service on the queue "interpolate": dense grids from decoded sparse ones."""
