"""Conditions: how a scene is coded, at which rates, and how a sparse grid is filled."""

from collections.abc import Callable
from typing import Annotated, Any, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from lfbench.codecs.external.manifest import KnobName
from lfbench.codecs.external.packaged import Packaged
from lfbench.codecs.recipe import MAX_BPP, TARGET, Recipe, check_target
from lfbench.codecs.registry import CODECS
from lfbench.errors import InputError, invalid, unknown
from lfbench.synthesis.registry import SYNTHESISERS

MAX_RATES = 100
DEFAULT_INTERPOLATOR = "flow"
LADDERS = {"lenslet": (0.015, 0.03, 0.12, 0.3, 0.96), "synthetic": (0.005, 0.0075, 0.015, 0.03, 0.12)}
"""JPEG Pleno's target rates, by the kind of scene."""


def listed(value: object) -> object:
    """A lone value as a list of one."""
    return [value] if isinstance(value, str | int | float) else value


def _named_ladder(value: object) -> object:
    if not isinstance(value, str) or not value.isalpha():
        return value
    if value.lower() not in LADDERS:
        raise unknown("set of rates", value, LADDERS)
    return LADDERS[value.lower()]


def _printable(name: str) -> str:
    if not name.isprintable():
        raise ValueError(f"{name!r} holds a character that cannot be shown, such as a tab or a line break")
    return name


def _distinct(values: tuple[float, ...]) -> tuple[float, ...]:
    if len({f"{value:.12g}" for value in values}) < len(values):
        raise ValueError("a value is given twice")
    return values


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), AfterValidator(_printable)
]
Id = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
Method = Annotated[Id, AfterValidator(lambda name: SYNTHESISERS[name].id)]
Tolerance = Annotated[float, Field(ge=0.001, le=0.5)]
_RATES = (BeforeValidator(listed), Field(min_length=1, max_length=MAX_RATES), AfterValidator(_distinct))
Ladder = Annotated[tuple[Annotated[float, Field(gt=0, le=MAX_BPP)], ...], *_RATES, BeforeValidator(_named_ladder)]
_rate_lists: TypeAdapter[dict[str, tuple[float, ...]]] = TypeAdapter(
    dict[str, Annotated[tuple[FiniteFloat, ...], *_RATES]]
)


class Condition(BaseModel):
    """Further keys are the codec's: one list of rates (`bpp`, or a knob such as `qp`), and settings such as `scan`."""

    model_config = ConfigDict(frozen=True, extra="allow")

    codec: Id | None = None
    package: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4096)] | None = None
    """A proponent's codec, in place of `codec`: a path in a benchmark file, and a digest over HTTP."""
    step: int = Field(default=1, ge=1)
    synthesis: Method | None = None
    tolerance: Tolerance | None = None
    scenes: Annotated[tuple[Name, ...], BeforeValidator(listed), Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.codec is None) == (self.package is None):
            raise InputError("give either codec, such as x265, or package")
        if self.synthesis and self.step == 1:
            raise InputError("synthesis needs a sparse grid; add a step of 2 or more")
        control, values = self.rates(ladder=(1.0,))
        if self.codec:
            for value in values:
                Recipe.checked(self.codec, self.settings, control, value)
        elif self.settings:
            raise InputError(f"{min(self.settings)}: unknown key; a package takes quality or {TARGET}")
        elif control == TARGET:
            for value in values:
                check_target(value)
        return self

    def method(self, interpolator: str) -> str | None:
        """The synthesis method, if the grid is sparse, on a scene that has this `interpolator`."""
        return (self.synthesis or interpolator) if self.step > 1 else None

    def rates(self, ladder: tuple[float, ...] | None) -> tuple[str, tuple[float, ...]]:
        """The control and its values. A condition without rates takes the scene's `ladder` of target rates."""
        given, controls = self.model_extra or {}, self._controls
        try:
            rates = _rate_lists.validate_python({name: given[name] for name in controls if name in given})
        except ValidationError as error:
            raise invalid(error) from error
        if len(rates) > 1:
            raise InputError(f"both {' and '.join(rates)} are given; keep one")
        if not rates and not ladder:
            raise InputError(f"no rates; give the condition one of {', '.join(controls)}, or give the scene a bpp list")
        return rates.popitem() if rates else (TARGET, ladder or ())

    def recipes(
        self, ladder: tuple[float, ...] | None, part: Callable[[float], Packaged] | None = None
    ) -> list[Recipe]:
        """One for each rate. A condition that names a package needs `part`, which gives its part for a rate."""
        if self.codec:
            CODECS[self.codec].require_internal()
        control, values = self.rates(ladder)
        return [
            Recipe.checked(part(value) if part else str(self.codec), self.settings, control, value, self.tolerance)
            for value in values
        ]

    @property
    def _controls(self) -> list[str]:
        return (
            [*(knob.name for knob in CODECS[self.codec].knobs), TARGET] if self.codec else [*get_args(KnobName), TARGET]
        )

    @property
    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in (self.model_extra or {}).items() if name not in self._controls}
