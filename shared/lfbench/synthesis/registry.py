"""The methods that fill in a sparse grid. Importing this file loads none of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from lfbench.registry import Registry, Spec

if TYPE_CHECKING:
    from lfbench.lightfield.views import PlacedView, Views


class Synthesiser(Protocol):
    """What a spec's target is."""

    def __call__(self, sparse: "Views") -> Iterator["PlacedView"]:
        """Yield each view that `sparse` lacks once, in any order, with its size and bit depth.

        A view's place is on the full grid, counted from the first given row and column.
        """


@dataclass(frozen=True, kw_only=True)
class SynthesiserSpec(Spec):
    family: str
    """The kind of artefact that the method makes, by which results are grouped."""


SYNTHESISERS = Registry(
    "synthesis method",
    SynthesiserSpec(
        id="flow",
        description="Disparity from optical flow, and occlusion-aware warping; needs no weights",
        target="lfbench.synthesis.flow.interpolation:interpolate",
        version=1,
        libraries=("numba", "numpy", "opencv-python-headless"),
        family="interpolation",
    ),
    SynthesiserSpec(
        id="3dgs",
        description="3D Gaussian splatting, fitted to the given views",
        target="lfbench.synthesis.splatting.reconstruction:reconstruct",
        version=1,
        libraries=("numba", "numpy", "opencv-python-headless"),
        learned=("torch",),
        family="3dgs",
    ),
    group="lfbench.synthesisers",
)
