"""3D Gaussian splatting (Kerbl et al. 2023), with cameras taken from the grid."""
