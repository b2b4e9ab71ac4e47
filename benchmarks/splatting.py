"""`3dgs` beside `flow` and OpenCV's DIS flow, from 3x3 uncoded views to 9x9, scored as in synthesis.py.

Run as `python benchmarks/splatting.py [SCENE...]`, with LFBENCH_TEST_DATA set to the folder of public test data.
"""

import os
import sys
from pathlib import Path

import cv2
import numpy as np

import lfbench
from lfbench.synthesis.splatting.cuda import best_rasteriser
from lfbench.threads import thread_count
from synthesis import FIRST_VIEWS, STEP, measure, ours, peer


def splatting(sparse: lfbench.LightField) -> lfbench.LightField:
    cv2.setNumThreads(1)
    return lfbench.synthesize(sparse, method="3dgs")


def main() -> None:
    folder = os.environ.get("LFBENCH_TEST_DATA")
    if not folder:
        print("Nothing measured: set LFBENCH_TEST_DATA to the folder of public test data.")
        return
    noise = np.random.default_rng(0).integers(0, 256, (2, 2, 8, 8, 3), np.uint8)
    for method in ("flow", "3dgs"):
        lfbench.synthesize(noise, STEP, method)  # compiles the kernels
    print(f"{thread_count()} threads; 3dgs on {best_rasteriser()[1]}")
    print(f"{'scene':10}{'method':8}{'dB':>7}{'seconds':>9}{'CPU s':>8}")
    for scene in sys.argv[1:] or FIRST_VIEWS:
        views, first = lfbench.read(Path(folder, "lightfields", scene)).views, FIRST_VIEWS[scene]
        reference = lfbench.LightField(views[first : first + 9, first : first + 9])
        for name, method in (("DIS", peer), ("flow", ours), ("3dgs", splatting)):
            decibels, wall, cpu = measure(method, reference)
            print(f"{scene:10}{name:8}{decibels:7.2f}{wall:9.2f}{cpu:8.2f}", flush=True)


if __name__ == "__main__":
    main()
