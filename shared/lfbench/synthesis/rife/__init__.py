"""RIFE (Huang et al., ECCV 2022). Layers have the names that they have in the authors' checkpoints."""
