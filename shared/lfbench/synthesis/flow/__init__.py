"""View interpolation that needs no weights: one disparity a pixel, from optical flow."""
