"""JPEG Pleno's 4D transform mode."""
