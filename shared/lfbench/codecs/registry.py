"""The codecs that lfbench knows. One entry here and one class that follows `Codec` add another."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from lfbench.codecs.jpl4d.spec import PLENO_CODECS
from lfbench.codecs.spec import CodecSpec, Knob, RateControl, Settings
from lfbench.lightfield.scan import scan_name
from lfbench.registry import Registry


class _VideoSettings(Settings):
    scan: Annotated[str, AfterValidator(scan_name)] = "serpentine"


class X265Settings(_VideoSettings):
    preset: Literal[
        "ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "slower", "veryslow", "placebo"
    ] = "medium"


class Av1Settings(_VideoSettings):
    preset: int = Field(default=6, ge=0, le=10)


class JpegXlSettings(Settings):
    effort: int = Field(default=7, ge=1, le=10)


class AvifSettings(Settings):
    speed: int = Field(default=6, ge=0, le=10)


_CRF = Knob("crf", -12, 51)
_AV1_CRF = Knob("crf", 1, 70, step=0.25)
_DISTANCE = Knob("distance", 0.05, 25, logarithmic=True)
JPEG2000_PSNR = Knob("psnr", 80, 20)
_QUALITY = Knob("quality", 99, 0)

CODECS = Registry(
    "codec",
    CodecSpec(
        id="x265",
        description="HEVC by x265 on the views as a video, 4:4:4 10-bit",
        target="lfbench.codecs.x265:X265",
        version=1,
        libraries=("av",),
        settings=X265Settings,
        knobs=(Knob("qp", 0, 51, integer=True), _CRF),
        # A QP step moves the rate by 15 % or more, whereas CRF takes fractions.
        rate_control=RateControl(_CRF, start=20, halving=4.0, tolerance=0.02),
        suffix=".hevc",
    ),
    *PLENO_CODECS,
    CodecSpec(
        id="av1",
        description="AV1 by SVT-AV1 on the views as a video, 4:2:0 10-bit",
        target="lfbench.codecs.av1:Av1",
        version=2,
        libraries=("av", "opencv-python-headless"),
        settings=Av1Settings,
        knobs=(_AV1_CRF,),
        rate_control=RateControl(_AV1_CRF, start=25, halving=9.0, tolerance=0.02),
        suffix=".obu",
    ),
    CodecSpec(
        id="jpegxl",
        description="JPEG XL by libjxl on each view, 10-bit",
        target="lfbench.codecs.view_by_view:JpegXl",
        version=1,
        libraries=("imagecodecs",),
        settings=JpegXlSettings,
        knobs=(_DISTANCE,),
        rate_control=RateControl(_DISTANCE, start=4, halving=1.2, tolerance=0.02),
        suffix=".jxl-views",
    ),
    CodecSpec(
        id="jpeg2000",
        description="JPEG 2000 by OpenJPEG on each view, 4:4:4 10-bit",
        target="lfbench.codecs.view_by_view:Jpeg2000",
        version=2,
        libraries=("imagecodecs",),
        settings=Settings,
        knobs=(JPEG2000_PSNR,),
        rate_control=RateControl(JPEG2000_PSNR, start=38, halving=-3.5, tolerance=0.02),
        suffix=".j2k-views",
    ),
    CodecSpec(
        id="avif",
        description="AVIF by libaom on each view, 4:4:4 10-bit",
        target="lfbench.codecs.view_by_view:Avif",
        version=1,
        libraries=("imagecodecs",),
        settings=AvifSettings,
        knobs=(_QUALITY,),
        rate_control=RateControl(_QUALITY, start=40, halving=-17.0, tolerance=0.02),
        suffix=".avif-views",
    ),
    group="lfbench.codecs",
)
