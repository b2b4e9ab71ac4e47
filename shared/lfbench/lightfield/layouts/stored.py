"""What every layout's reader returns, and the rules that they share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from threading import Lock
from typing import Literal, TypeVar

import numpy as np

from lfbench.errors import InputError
from lfbench.lightfield.geometry import Geometry, Index
from lfbench.lightfield.options import AXIS_ORDERS, ReadOptions, give
from lfbench.lightfield.views import Camera, SourcePlanes
from lfbench.threads import limit_threads, thread_count

Value = TypeVar("Value")


@dataclass(frozen=True)
class Stored:
    """A light field as its files hold it."""

    geometry: Geometry
    samples: Callable[[int, int], np.ndarray]
    """One view's unchecked integers, (height, width, channels): grey or RGB, and perhaps one channel more."""
    findings: tuple[str, ...]
    extra_channel: Literal["alpha", "confidence"] | None = None
    depth_assumed: bool = False
    """Whether the depth is only that of a 16-bit container."""
    positions_recorded: bool = False
    """Whether a sidecar gave the positions, and not merely gaps in the files' numbers."""
    camera: Camera = field(default_factory=dict)
    order: str | None = None
    """The order of a folder's names, which a folder of confidence views is taken to share."""
    name: Callable[[int, int], str] = "row {}, column {}".format
    mapped: np.ndarray | None = None
    """All the views, where they can be memory-mapped."""
    planes: SourcePlanes | None = None


def settle_depth(peak: int, given: int | None) -> tuple[int, str]:
    """The bit depth of samples that the files let run up to `peak`, and a finding that says why."""
    bits = peak.bit_length()
    whole = peak == 2**bits - 1 and bits >= 8
    if bits > 16:
        raise InputError(f"the samples have {bits} bits; convert them to 16 bits or fewer")
    if given is None and not whole:
        raise InputError(
            f"the samples run up to {peak}, the peak of no depth from 8 to 16 bits; "
            f"to take them as they are, {give('bit_depth', max(bits, 8))}"
        )
    if given is None or given == bits:
        return bits, f"The files hold samples of {bits} bits."
    if bits == 16 or (not whole and given > bits):
        return given, f"The files allow samples up to {peak}; they are taken unscaled as {given} bits, as given."
    raise InputError(f"bit_depth is {given}, but the files hold {bits} bits; leave the option out")


def check_grid(found: Index, options: ReadOptions) -> None:
    """Refuse a `grid` option that contradicts the files."""
    if options.grid and options.grid != found:
        raise InputError(
            "grid is {}x{}, but the files hold {}x{} views (rows x columns); ".format(*options.grid, *found)
            + "restore any that are missing, or leave the option out (the option views takes a part)"
        )


def axis_order(options: ReadOptions) -> str | None:
    """The `order` option for views that have two indices, where a scan means nothing."""
    if options.order not in (None, *AXIS_ORDERS):
        raise InputError(
            f"the order {options.order} is for a sequence, but these views have two indices; "
            f"leave it out, or {give('order', *AXIS_ORDERS)}"
        )
    return options.order


def once(load: Callable[[], Value]) -> Callable[[], Value]:
    """`load`, run when first needed and only once however many threads ask. They wait, so it has all their cores."""
    lock, cached, threads = Lock(), cache(load), thread_count()

    def get() -> Value:
        with lock, limit_threads(threads):
            return cached()

    return get
