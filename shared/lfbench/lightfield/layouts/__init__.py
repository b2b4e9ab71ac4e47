"""One module for each way in which publishers lay a light field out in files."""
