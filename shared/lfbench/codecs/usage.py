"""What an encode or a decode cost."""

import ctypes
import platform
import time
from collections.abc import Callable
from threading import Event, Thread
from typing import TypeVar

from pydantic import BaseModel, ConfigDict

Result = TypeVar("Result")

_SAMPLING_SECONDS = 0.05


class Usage(BaseModel):
    model_config = ConfigDict(frozen=True)

    seconds: float
    cpu_seconds: float
    peak_memory_bytes: int


def measured(work: Callable[[], Result]) -> tuple[Result, Usage]:
    """Do `work` in this process. Its memory is the sampled rise, since the process holds what earlier jobs loaded."""
    import psutil

    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)  # Or `work` would reuse what they freed, unseen.
    process, done = psutil.Process(), Event()
    before = peak = process.memory_info().rss

    def sample() -> None:
        nonlocal peak
        while not done.wait(_SAMPLING_SECONDS):
            peak = max(peak, process.memory_info().rss)

    Thread(target=sample, daemon=True).start()
    start, cpu_start = time.perf_counter(), time.process_time()
    try:
        result = work()
    finally:
        done.set()
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    rise = max(peak, process.memory_info().rss) - before
    return result, Usage(seconds=seconds, cpu_seconds=cpu_seconds, peak_memory_bytes=rise)
