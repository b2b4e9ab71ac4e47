"""The metrics that lfbench knows. One entry here and one function of a `ViewPair` add another."""

from dataclasses import dataclass
from typing import Literal

from lfbench.registry import Registry, Spec


@dataclass(frozen=True, kw_only=True)
class MetricSpec(Spec):
    scale: Literal["decibel", "similarity", "distance"]
    """Identical fields have a similarity of 1 and a distance of 0."""
    input: Literal["Y", "YCbCr", "RGB"] = "Y"
    min_side: int = 1
    """The metric is undefined on views with a shorter side."""
    whole_field: bool = False
    """Its function takes `Fields`, not a `ViewPair`. It has no values by view, and is not pooled."""
    bounds: tuple[float | None, float | None] | None = None
    """Its `range`, if that is not 0 to 1 for a similarity, or from 0 up for the others."""

    @property
    def range(self) -> tuple[float | None, float | None]:
        """The lowest and the highest value; None for an open end."""
        return self.bounds or (0, 1 if self.scale == "similarity" else None)

    @property
    def higher_is_better(self) -> bool:
        return self.scale != "distance"

    @property
    def unit(self) -> str:
        return "dB" if self.scale == "decibel" else ""


METRICS = Registry(
    "metric",
    MetricSpec(
        id="psnr-y",
        description="PSNR of 10-bit BT.709 limited-range Y, peak 1023",
        target="lfbench.metrics.psnr:psnr_y",
        version=1,
        scale="decibel",
    ),
    MetricSpec(
        id="psnr-yuv",
        description="(6 Y + Cb + Cr) / 8 of the PSNRs of 10-bit BT.709 limited-range 4:4:4 planes",
        target="lfbench.metrics.psnr:psnr_yuv",
        version=1,
        scale="decibel",
        input="YCbCr",
    ),
    MetricSpec(
        id="ssim",
        description="SSIM of Y: 11x11 Gaussian of sigma 1.5, whole windows, no downsampling",
        target="lfbench.metrics.ssim:ssim_y",
        version=1,
        scale="similarity",
        min_side=11,
        bounds=(-1, 1),
    ),
    MetricSpec(
        id="ms-ssim",
        description="Five-scale SSIM of Y, as piq 0.8 defines it",
        target="lfbench.metrics.ms_ssim:ms_ssim_y",
        version=1,
        scale="similarity",
        min_side=161,
    ),
    MetricSpec(
        id="iw-ssim",
        description="Information content weighted SSIM of Y, as piq 0.8 defines it",
        target="lfbench.metrics.iw_ssim:iw_ssim_y",
        version=1,
        scale="similarity",
        min_side=161,
    ),
    MetricSpec(
        id="vif",
        description="Pixel-domain visual information fidelity of Y, as piq 0.8 defines it",
        target="lfbench.metrics.vif:vif_y",
        version=1,
        scale="similarity",
        min_side=41,
        bounds=(0, None),
    ),
    MetricSpec(
        id="fsim",
        description="Feature similarity of Y, as piq 0.8 defines it",
        target="lfbench.metrics.fsim:fsim_y",
        version=1,
        scale="similarity",
        min_side=2,
    ),
    MetricSpec(
        id="iv-psnr",
        description="IV-PSNR of 10-bit BT.709 limited-range 4:4:4 planes, as QMIV 3.0 defines it",
        target="lfbench.metrics.iv:iv_psnr_yuv",
        version=1,
        scale="decibel",
        input="YCbCr",
    ),
    MetricSpec(
        id="iv-ssim",
        description="IV-SSIM on 8x8 uniform windows 4 apart, the default of QMIV 2.0 and 3.0",
        target="lfbench.metrics.iv:iv_ssim_yuv",
        version=1,
        scale="similarity",
        input="YCbCr",
        min_side=8,
        bounds=(-1, 1),
    ),
    MetricSpec(
        id="iv-ssim-gaussian",
        description="IV-SSIM on every 11x11 Gaussian window of sigma 1.5, as in QMIV 1.0",
        target="lfbench.metrics.iv:iv_ssim_gaussian_yuv",
        version=1,
        scale="similarity",
        input="YCbCr",
        min_side=11,
        bounds=(-1, 1),
    ),
    MetricSpec(
        id="lfe",
        description="Light field entropy of Y in nats, over all viewpoints between the views, by their confidence",
        target="lfbench.metrics.entropy:lfe",
        version=1,
        scale="distance",
        whole_field=True,
    ),
    MetricSpec(
        id="plfe",
        description="Light field entropy for each cell and pixel, on the scale of PSNR-Y",
        target="lfbench.metrics.entropy:plfe",
        version=1,
        scale="decibel",
        whole_field=True,
        bounds=(None, None),
    ),
    group="lfbench.metrics",
)
DEFAULT_METRICS = ("psnr-y", "psnr-yuv", "ssim", "ms-ssim")


def metric_ids(names: str | list[str] | tuple[str, ...]) -> tuple[str, ...]:
    """The ids in a list, or in a text such as "PSNR-Y, ssim", each once."""
    listed = names.split(",") if isinstance(names, str) else names
    return tuple(dict.fromkeys(METRICS[name.strip().lower()].id for name in listed))
