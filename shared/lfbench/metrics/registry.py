"""The metrics that lfbench knows. One entry here and one function of a `ViewPair` add another."""

from lfbench.metrics.learned.specs import LEARNED_METRICS
from lfbench.metrics.spec import MetricSpec
from lfbench.registry import Registry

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
        id="vmaf",
        description="VMAF 0.6.1 of Y on the serpentine sweep, by libvmaf",
        target="lfbench.metrics.vmaf:vmaf",
        version=1,
        libraries=("av",),
        scale="similarity",
        min_side=37,
        takes_fields=True,
        bounds=(0, 100),
    ),
    MetricSpec(
        id="vmaf-neg",
        description="VMAF 0.6.1 with no gain from enhancement, on the same sweep",
        target="lfbench.metrics.vmaf:vmaf_neg",
        version=1,
        libraries=("av",),
        scale="similarity",
        min_side=37,
        takes_fields=True,
        bounds=(0, 100),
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
    *LEARNED_METRICS,
    group="lfbench.metrics",
)
DEFAULT_METRICS = ("psnr-y", "psnr-yuv", "ssim", "ms-ssim")


def metric_ids(names: str | list[str] | tuple[str, ...]) -> tuple[str, ...]:
    """The ids in a list, or in a text such as "PSNR-Y, ssim", each once."""
    listed = names.split(",") if isinstance(names, str) else names
    return tuple(dict.fromkeys(METRICS[name.strip().lower()].id for name in listed))
