"""The methods that fill in a sparse grid. Importing this file loads none of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from lfbench.networks.weights import Weights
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
        id="rife",
        description="The frame interpolator RIFE 4.26",
        target="lfbench.synthesis.rife.v4:interpolate",
        version=1,
        learned=("torch",),
        weights=(
            Weights(
                id="rife-4.26",
                file="RIFEv4.26_0921.zip",
                member="RIFEv4.26_0921/flownet.pkl",
                sha256="1fa9b9cda3d9b8c3e301359e2595960902f97bf926c08598b0e9957a3f3f760e",
                origin="RIFE's authors, at https://huggingface.co/hzwer/RIFE (MIT); leave the archive packed",
                hub=("hzwer/RIFE", "RIFEv4.26_0921.zip"),
            ),
        ),
        family="interpolation",
    ),
    SynthesiserSpec(
        id="rife-hdv3",
        description="The frame interpolator RIFE HDv3, of 2021",
        target="lfbench.synthesis.rife.hdv3:interpolate",
        version=1,
        learned=("torch",),
        weights=(
            Weights(
                id="rife-hdv3",
                file="flownet.pkl",
                sha256="fe854fc8996547c953f732aaa3b78cae76cc0a12833ae856ea0749c4c570d7d8",
                origin="RIFE's authors, in the archive of HD models at https://github.com/hzwer/ECCV2022-RIFE (MIT)",
            ),
        ),
        family="interpolation",
    ),
    SynthesiserSpec(
        id="sepconv",
        description="The frame interpolator SepConv++; its weights are for noncommercial research",
        target="lfbench.synthesis.sepconv.network:interpolate",
        version=1,
        learned=("torch",),
        weights=(
            Weights(
                id="sepconv-paper",
                file="network-paper.pytorch",
                sha256=None,
                origin="SepConv++'s authors, at http://content.sniklaus.com/resepconv/network-paper.pytorch "
                "(Adobe Research License: noncommercial research only)",
            ),
        ),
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
