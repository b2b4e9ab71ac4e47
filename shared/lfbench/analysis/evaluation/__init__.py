"""How well objective metrics predict subjective scores. `study.evaluate` runs all of it."""
