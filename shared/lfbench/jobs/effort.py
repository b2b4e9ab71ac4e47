"""Rough costs of stages, in proportion to each other, for ordering work and estimating the time left."""

from lfbench.codecs.recipe import TARGET
from lfbench.jobs.messages import Kind
from lfbench.jobs.plan import Batch, Stimulus
from lfbench.lightfield.geometry import subsampled

_COST_A_PIXEL: dict[Kind, float] = {
    "encode": 6.0,
    "decode": 1.5,
    "interpolate": 8.0,
    "reconstruct": 200.0,
    "score": 1.0,
}
_ENCODES_A_SEARCH = 3.5


def effort(batch: Batch, stimulus: Stimulus, stage: Kind) -> float:
    geometry = batch.scene.field.geometry
    pixels = (subsampled(geometry, stimulus.step) if stage in ("encode", "decode") else geometry).pixels
    repeats = _ENCODES_A_SEARCH if stage == "encode" and stimulus.recipe.control == TARGET else 1
    if stage == "encode" and stimulus.recipe.packaged and stimulus.recipe.packaged.bitstream:
        repeats = 0
    return pixels * repeats * _COST_A_PIXEL[stage]
