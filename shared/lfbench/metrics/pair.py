"""What a metric is given: two views or whole fields, with the work that metrics have in common done once."""

from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar, cast

from lfbench.lightfield.colour import Planes, to_luma, to_planes
from lfbench.lightfield.views import Pixels, Views

Result = TypeVar("Result")


class _Memo:
    """Unlike `functools.cached_property` in Python 3.11, this takes no lock that all threads share."""

    def __init__(self) -> None:
        self._results: dict[Callable[[Any], object], object] = {}

    def once(self, function: Callable[[Self], Result]) -> Result:
        """`function(self)`, computed the first time that any metric asks for it."""
        if function not in self._results:
            self._results[function] = function(self)
        return cast(Result, self._results[function])


class View(_Memo):
    """One RGB view. A reference's `View` serves every stimulus of its scene."""

    def __init__(self, rgb: Pixels, bit_depth: int, *, with_chroma: bool) -> None:
        super().__init__()
        self.rgb = rgb
        self.bit_depth = bit_depth
        self._with_chroma = with_chroma

    @property
    def planes(self) -> Planes:
        return self.once(_planes)

    @property
    def luma(self) -> Planes:
        return self.planes[0] if self._with_chroma else self.once(_luma)


def _planes(view: View) -> Planes:
    return to_planes(view.rgb, view.bit_depth)


def _luma(view: View) -> Planes:
    return to_luma(view.rgb, view.bit_depth)


class ViewPair(_Memo):
    def __init__(self, reference: View, distorted: View) -> None:
        super().__init__()
        self.reference = reference
        self.distorted = distorted


class Fields(_Memo):
    """A reference and stimuli of its shape. A metric that takes them returns a result for each stimulus."""

    def __init__(self, reference: Views, stimuli: Sequence[Views]) -> None:
        super().__init__()
        self.reference = reference
        self.stimuli = stimuli


class UndefinedError(Exception):
    """A metric that takes `Fields` has no value on this reference. The message follows its id in the reason."""
