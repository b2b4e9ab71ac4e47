"""The metrics of the extra `learned`. Importing this loads no torch."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from lfbench.errors import InputError, unknown
from lfbench.metrics.learned import checkpoints
from lfbench.metrics.spec import MetricSpec

DISPLAYS = ("standard_4k", "standard_fhd", "standard_hmd", "standard_phone")
"""The standard displays of the cvvdp package that take sRGB."""
_FRAME_RATES = tuple(map(str, range(1, 121)))


@dataclass(frozen=True, kw_only=True)
class CvvdpSpec(MetricSpec):
    display: str = "standard_4k"
    frame_rate: int = 30

    def with_settings(self, settings: str) -> Self:
        display, colon, rate = settings.partition(":")
        if display not in DISPLAYS:
            raise unknown("cvvdp display", display, DISPLAYS)
        if colon and rate not in _FRAME_RATES:
            raise InputError(f"cvvdp's frame rate is {rate!r}; give a whole number from 1 to {_FRAME_RATES[-1]}")
        return replace(self, id=f"{self.id}:{settings}", display=display, frame_rate=int(rate or self.frame_rate))

    def load(self) -> Any:
        return partial(super().load(), display=self.display, frame_rate=self.frame_rate)

    @property
    def variant(self) -> str:
        return f"cvvdp/{self.version} {self.display} {self.frame_rate}fps"


_on_rgb = partial(MetricSpec, version=1, input="RGB", takes_fields=True)
_from_piq = partial(_on_rgb, learned=("torch", "piq"))

LEARNED_METRICS: tuple[MetricSpec, ...] = (
    _on_rgb(
        id="lpips-vgg",
        description="LPIPS 0.1 on VGG16, at full resolution",
        target="lfbench.metrics.learned.lpips:lpips_vgg",
        scale="distance",
        min_side=16,
        learned=("torch", "huggingface_hub", "safetensors", "lpips"),
        weights=(checkpoints.VGG16, checkpoints.LPIPS_VGG),
    ),
    _on_rgb(
        id="lpips-alex",
        description="LPIPS 0.1 on AlexNet, at full resolution",
        target="lfbench.metrics.learned.lpips:lpips_alex",
        scale="distance",
        min_side=31,
        learned=("torch", "lpips"),
        weights=(checkpoints.ALEXNET, checkpoints.LPIPS_ALEX),
    ),
    _on_rgb(
        id="dists",
        description="Deep image structure and texture similarity, at full resolution",
        target="lfbench.metrics.learned.dists:dists",
        scale="distance",
        learned=("torch", "huggingface_hub", "safetensors", "DISTS_pytorch"),
        weights=(checkpoints.VGG16, checkpoints.DISTS),
    ),
    _on_rgb(
        id="st-lpips-alex",
        description="Shift-tolerant LPIPS on its own AlexNet, at full resolution",
        target="lfbench.metrics.learned.lpips:st_lpips_alex",
        scale="distance",
        min_side=21,
        learned=("torch", "stlpips_pytorch"),
        weights=(checkpoints.ST_LPIPS_ALEX,),
    ),
    _on_rgb(
        id="st-lpips-vgg",
        description="Shift-tolerant LPIPS on its own VGG16, at full resolution",
        target="lfbench.metrics.learned.lpips:st_lpips_vgg",
        scale="distance",
        min_side=18,
        learned=("torch", "stlpips_pytorch"),
        weights=(checkpoints.ST_LPIPS_VGG,),
    ),
    CvvdpSpec(
        id="cvvdp",
        description="ColorVideoVDP of the serpentine sweep as a video, on the display and at the rate in its variant",
        target="lfbench.metrics.learned.cvvdp:cvvdp",
        version=1,
        scale="jod",
        input="RGB",
        min_side=4,
        whole_field=True,
        bounds=(None, 10),
        learned=("torch", "pycvvdp"),
    ),
    _from_piq(
        id="gmsd",
        description="Gradient magnitude similarity deviation, from piq 0.8",
        target="lfbench.metrics.learned.from_piq:gmsd",
        scale="distance",
        min_side=3,
    ),
    _from_piq(
        id="haarpsi",
        description="Haar wavelet-based perceptual similarity, from piq 0.8",
        target="lfbench.metrics.learned.from_piq:haarpsi",
        scale="similarity",
        min_side=16,
    ),
    _from_piq(
        id="mdsi",
        description="Mean deviation similarity index, from piq 0.8",
        target="lfbench.metrics.learned.from_piq:mdsi",
        scale="distance",
        min_side=2,
    ),
    _from_piq(
        id="vsi",
        description="Visual saliency-induced index, from piq 0.8",
        target="lfbench.metrics.learned.from_piq:vsi",
        scale="similarity",
        min_side=2,
    ),
    _from_piq(
        id="fsimc",
        description="Feature similarity with chroma, from piq 0.8",
        target="lfbench.metrics.learned.from_piq:fsimc",
        scale="similarity",
        min_side=2,
    ),
)
