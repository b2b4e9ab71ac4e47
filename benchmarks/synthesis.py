"""`flow` beside OpenCV's DIS flow, from 3x3 uncoded views to 9x9: mean psnr-y of the 72 new views, and seconds.

Run as `python benchmarks/synthesis.py`, with LFBENCH_TEST_DATA set to the folder of public test data.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

import lfbench
from lfbench.threads import thread_count

STEP = 4
FIRST_VIEWS = {"antinous": 0, "flowers": 0, "shop": 2}
"""For each scene, the row and column at which its 9x9 views begin."""


def halfway(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The mean of two views, each warped by half of the mean flow between them."""
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    search.setFinestScale(0)
    greys = [cv2.cvtColor(view, cv2.COLOR_RGB2GRAY) for view in (first, second)]
    half = (search.calc(*greys, None) - search.calc(*greys[::-1], None)) / 4
    pixels = np.dstack(np.meshgrid(np.arange(first.shape[1]), np.arange(first.shape[0]))).astype(np.float32)
    warped = [
        cv2.remap(view.astype(np.float32), places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        for view, places in ((first, pixels - half), (second, pixels + half))
    ]
    return np.rint(sum(warped) / 2).clip(0, 255).astype(np.uint8)


def peer(sparse: lfbench.LightField) -> lfbench.LightField:
    """Halve the gaps along the given rows, then along every column."""
    cv2.setNumThreads(thread_count())
    views = np.zeros((9, 9, *sparse.views.shape[2:]), np.uint8)
    views[::STEP, ::STEP] = sparse.views
    for line in (*views[::STEP], *views.swapaxes(0, 1)):
        for gap in (2, 1):
            for place in range(gap, 9, 2 * gap):
                line[place] = halfway(line[place - gap], line[place + gap])
    return lfbench.LightField(views)


def ours(sparse: lfbench.LightField) -> lfbench.LightField:
    """`flow` as a job runs it: on threads of its own, with OpenCV's pool off."""
    cv2.setNumThreads(1)
    return lfbench.synthesize(sparse)


def measure(
    method: Callable[[lfbench.LightField], lfbench.LightField], reference: lfbench.LightField
) -> tuple[float, float, float]:
    """The mean psnr-y of the new views, the seconds, and the CPU seconds."""
    sparse = reference.subsample(STEP)
    wall, cpu = time.perf_counter(), time.process_time()
    dense = method(sparse)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    new = np.ones((9, 9), bool)
    new[::STEP, ::STEP] = False
    return float(lfbench.score(reference, dense, metrics=["psnr-y"])["psnr-y"].per_view[new].mean()), wall, cpu


def main() -> None:
    folder = os.environ.get("LFBENCH_TEST_DATA")
    if not folder:
        print("Nothing measured: set LFBENCH_TEST_DATA to the folder of public test data.")
        return
    lfbench.synthesize(lfbench.LightField(np.zeros((2, 2, 8, 8, 3), np.uint8)), STEP)  # compiles the kernels
    print(f"{thread_count()} threads")
    print(f"{'scene':10}{'method':8}{'dB':>7}{'seconds':>9}{'CPU s':>8}{'speed':>8}")
    for scene, first in FIRST_VIEWS.items():
        views = lfbench.read(Path(folder, "lightfields", scene)).views
        reference = lfbench.LightField(views[first : first + 9, first : first + 9])
        results = {"DIS": measure(peer, reference), "flow": measure(ours, reference)}
        for name, (decibels, wall, cpu) in results.items():
            print(f"{scene:10}{name:8}{decibels:7.2f}{wall:9.2f}{cpu:8.2f}{results['DIS'][1] / wall:7.1f}x")


if __name__ == "__main__":
    main()
