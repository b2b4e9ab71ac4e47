"""The light field itself: its type, geometry, colour, scan orders and files."""
