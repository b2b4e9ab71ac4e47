"""How many cores this process may use, and an ordered map over them.

Kernels release the GIL and run on plain threads, so there is no OpenMP runtime to hang after a fork.
"""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

from lfbench.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

THREAD_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
"""The variables without which libraries each start a thread for every core."""
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def thread_count() -> int:
    """The innermost `limit_threads`, or else LFBENCH_THREADS, or else the cores open to this process."""
    if limit := _limit.get():
        return limit
    if setting := os.environ.get("LFBENCH_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise InputError(f"LFBENCH_THREADS is {setting!r}; set it to a whole number from 1")
        return int(setting)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # A container sees all of its host's cores, but may use only its quota of them.
    quota, period = _CPU_QUOTA.read_text().split() if _CPU_QUOTA.is_file() else ("max", "1")
    return cores if quota == "max" else min(cores, math.ceil(int(quota) / int(period)))


@contextmanager
def limit_threads(count: int) -> Iterator[None]:
    """Hold lfbench's work in this thread to `count` threads."""
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


def thread_map_views(function: Callable[[Item], Result], items: Sequence[Item], pixels_each: int) -> list[Result]:
    """`thread_map` for quick work: small views go in groups, as a hand-over costs as much as 50,000 pixels."""
    size = max(1, 2**20 // pixels_each)
    groups = (items[start : start + size] for start in range(0, len(items), size))
    return [result for group in thread_map(lambda group: list(map(function, group)), groups) for result in group]


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `function(item)` in order. Only a few results wait at a time, so views can stream through."""
    threads = thread_count()
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads, initializer=_limit.set, initargs=(1,)) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
