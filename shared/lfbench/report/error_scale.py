"""The one colour scale of all error maps, which the report's legend repeats."""

ERROR_RANGE = 64
"""The absolute error of 10-bit Y at which the scale ends."""

ERROR_COLOURS = ((0, 0, 0), (80, 20, 120), (190, 55, 85), (250, 140, 10), (255, 255, 200))
