"""A codec with its settings and one rate point: all that decides a bitstream, given a light field."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from lfbench.codecs.external.packaged import Packaged
from lfbench.codecs.registry import CODECS
from lfbench.codecs.spec import CodecSpec
from lfbench.errors import InputError, invalid

TARGET = "bpp"
MAX_BPP = 48


def check_target(bpp: float) -> None:
    if not 0 < bpp <= MAX_BPP:
        raise InputError(f"bpp is {bpp:g}; it must be above 0 and at most {MAX_BPP}")


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    codec: str
    settings: dict[str, Any]
    control: str
    """One of the codec's knobs, or `bpp` for a target rate."""
    value: float
    tolerance: float | None = None
    """How far from a target rate will do, as a share of it; None for the codec's own."""
    packaged: Packaged | None = None
    """Set for a proponent's codec, of which `codec` is only the name."""

    @classmethod
    def checked(
        cls,
        codec: str | Packaged,
        settings: Mapping[str, Any],
        control: str,
        value: float,
        tolerance: float | None = None,
    ) -> Self:
        """From a user's words, with defaults filled in and aliases resolved, so that equal recipes compare equal."""
        packaged, name = (None, codec) if isinstance(codec, str) else (codec, codec.program.name)
        spec = packaged.spec if packaged else CODECS[name]
        try:
            complete = spec.settings.model_validate(settings).model_dump(mode="json")
        except ValidationError as error:
            known = ", ".join([*(knob.name for knob in spec.knobs), TARGET, *spec.settings.model_fields])
            raise InputError(f"{invalid(error)} ({name} takes {known})") from error
        if control != TARGET:
            value, tolerance = spec.knob(control).checked(value), None
        else:
            check_target(value)
        return cls(
            codec=name,
            settings=complete,
            control=control,
            value=value,
            tolerance=None if tolerance == spec.rate_control.tolerance else tolerance,
            packaged=packaged,
        )

    @property
    def spec(self) -> CodecSpec:
        return self.packaged.spec if self.packaged else CODECS[self.codec]

    @property
    def allowed_miss(self) -> float:
        return self.tolerance or self.spec.rate_control.tolerance

    @property
    def label(self) -> str:
        """Such as `qp32` or `bpp0.03`."""
        return f"{self.control}{self.value:.12g}"
