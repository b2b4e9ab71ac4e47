"""The service on the queue "reconstruct": dense grids by 3D Gaussian splatting."""
