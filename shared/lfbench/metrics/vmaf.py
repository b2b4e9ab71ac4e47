"""VMAF of the serpentine sweep, by the libvmaf in PyAV."""

import gc
import json
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from av.filter import Graph
from av.filter.context import FilterContext
from numpy.typing import NDArray

from lfbench.errors import InputError
from lfbench.lightfield.colour import Planes, to_luma
from lfbench.lightfield.frames import frame_planes
from lfbench.lightfield.scan import scan_order
from lfbench.lightfield.views import Views
from lfbench.metrics.pair import Fields, UndefinedError
from lfbench.threads import thread_count

# The models look at luma alone, and this is the smallest 10-bit format that the filter takes.
_PIXEL_FORMAT = "yuv420p10le"
_TIME_BASE = Fraction(1, 25)
_UNSTABLE_WIDTHS = range(65, 69)
"""There, as at 36 or less, libvmaf's ADM reads memory that it never wrote, and scores vary from run to run."""


def vmaf(fields: Fields) -> list[NDArray[np.float64]]:
    return [_by_view(fields.reference, stimulus, "vmaf_v0.6.1") for stimulus in fields.stimuli]


def vmaf_neg(fields: Fields) -> list[NDArray[np.float64]]:
    return [_by_view(fields.reference, stimulus, "vmaf_v0.6.1neg") for stimulus in fields.stimuli]


def _by_view(reference: Views, distorted: Views, model: str) -> NDArray[np.float64]:
    geometry = reference.geometry
    if geometry.width in _UNSTABLE_WIDTHS:
        raise UndefinedError(f"has no repeatable value in libvmaf at a width of {geometry.width}; crop the views to 64")
    order = scan_order("serpentine", geometry.rows, geometry.columns)
    pairs = (
        [to_luma(field.view(*index), field.geometry.bit_depth) for field in (distorted, reference)] for index in order
    )
    with TemporaryDirectory() as folder:
        log = Path(folder, "scores.json")
        _run_filter(pairs, geometry.height, geometry.width, model, log)
        # The filter writes its log when its graph is freed, and PyAV's graph refers to itself.
        for generation in range(3):
            if not log.exists():
                gc.collect(generation)
        try:
            frames = json.loads(log.read_bytes())["frames"]
        except (FileNotFoundError, json.JSONDecodeError) as error:
            # libvmaf does not say when a write fails.
            place = Path(folder).parent
            raise InputError(f"VMAF's scores did not fit in {place}; make room, or set TMPDIR elsewhere") from error
    grid = np.empty(geometry.shape[:2])
    for index, frame in zip(order, frames, strict=True):
        grid[index] = frame["metrics"]["vmaf"]
    return grid


def _run_filter(pairs: Iterable[list[Planes]], height: int, width: int, model: str, log: Path) -> None:
    """The filter pairs frames by their timestamps, so those are the views' numbers."""
    graph = Graph()
    threads = thread_count()
    scorer = graph.add(
        "libvmaf", model=f"version={model}", log_path=str(log), log_fmt="json", n_threads=str(threads * (threads > 1))
    )
    sources = [
        graph.add_buffer(width=width, height=height, format=av.VideoFormat(_PIXEL_FORMAT), time_base=_TIME_BASE)
        for _ in range(2)
    ]
    for place, source in enumerate(sources):
        source.link_to(scorer, 0, place)
    sink = graph.add("buffersink")
    scorer.link_to(sink)
    graph.configure()
    for number, lumas in enumerate(pairs):
        for source, luma in zip(sources, lumas, strict=True):
            frame = av.VideoFrame(width, height, _PIXEL_FORMAT)
            frame.pts, frame.time_base = number, _TIME_BASE
            frame_planes(frame)[0][:] = luma
            source.push(frame)
        _drain(sink)
    for source in sources:
        source.push(None)
    _drain(sink)


def _drain(sink: FilterContext) -> None:
    with suppress(av.BlockingIOError, av.EOFError):
        while True:
            sink.pull()
