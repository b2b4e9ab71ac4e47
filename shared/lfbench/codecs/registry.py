"""The codecs that lfbench knows. One entry here and one class that follows `Codec` add another."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from lfbench.codecs.jpl4d.spec import PLENO_CODECS
from lfbench.codecs.spec import CodecSpec, Knob, RateControl, Settings
from lfbench.lightfield.scan import scan_name
from lfbench.registry import Registry


class X265Settings(Settings):
    scan: Annotated[str, AfterValidator(scan_name)] = "serpentine"
    preset: Literal[
        "ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "slower", "veryslow", "placebo"
    ] = "medium"


_CRF = Knob("crf", -12, 51)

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
    group="lfbench.codecs",
)
