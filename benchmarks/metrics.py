"""The classical metrics beside their peers, on a real scene against its JPEG-coded copy, in ms a view.

The rows that need QMIV are left out unless the variable LFBENCH_QMIV names its program.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import fast_ssim
import imagecodecs
import numpy as np
import piq
import torch

import lfbench
from lfbench.lightfield.colour import to_luma, to_planes
from lfbench.lightfield.scan import scan_order
from lfbench.metrics.fsim import fsim
from lfbench.metrics.iw_ssim import iw_ssim
from lfbench.metrics.ms_ssim import ms_ssim
from lfbench.metrics.ssim import ssim
from lfbench.metrics.vif import vif
from lfbench.threads import thread_count, thread_map_views

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from libvmaf import libvmaf, write_y4m

PANEL = ["psnr-y", "psnr-yuv", "ssim", "ms-ssim", "iw-ssim", "vif", "fsim", "iv-psnr", "iv-ssim", "vmaf"]


def best_time(function, repeats):
    result = function()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times), np.ravel(result)


def peers_on_files(reference, distorted):
    """The seconds and values of libvmaf, and the seconds of QMIV for PSNR and the IV pair, on planes in memory."""
    geometry, order = reference.geometry, scan_order("serpentine", *reference.views.shape[:2])
    with TemporaryDirectory(dir="/dev/shm") as folder:
        first, second = Path(folder, "reference.y4m"), Path(folder, "distorted.y4m")
        for path, field in ((first, reference), (second, distorted)):
            frames = np.stack([to_planes(field.views[index], 8) for index in order])
            write_y4m(path, frames)
            frames.tofile(path.with_suffix(".yuv"))
        seconds, sweep = best_time(lambda: libvmaf(first, second, threads=thread_count()), 5)
        vmaf = np.empty(reference.views.shape[:2])
        vmaf[tuple(np.transpose(order))] = sweep
        if not os.environ.get("LFBENCH_QMIV"):
            return (seconds, vmaf.ravel()), None, None
        qmiv = [
            os.environ["LFBENCH_QMIV"],
            "-i0",
            first.with_suffix(".yuv"),
            "-i1",
            second.with_suffix(".yuv"),
            "-v",
            "0",
        ]
        qmiv += ["-ps", f"{geometry.width}x{geometry.height}", "-bd", "10", "-cf", "444", "-nth", str(thread_count())]
        psnr, iv = (
            best_time(lambda names=names: subprocess.run([*qmiv, "-ml", names], check=True, capture_output=True), 3)[0]
            for names in ("PSNR", "IVPSNR, IVSSIM")
        )
    return (seconds, vmaf.ravel()), psnr, iv


def compare(name, reference):
    views = reference.views.reshape(-1, *reference.views.shape[2:])
    coded = np.stack([imagecodecs.jpeg8_decode(imagecodecs.jpeg8_encode(view, level=50)) for view in views])
    distorted = lfbench.LightField(coded.reshape(reference.views.shape))
    planes = [(to_luma(a, 8), to_luma(b, 8)) for a, b in zip(views, coded, strict=True)]
    # Each peer is handed its own kind of input, made outside the timing.
    tensors = [[torch.from_numpy(plane.astype(np.float32))[None, None] for plane in pair] for pair in planes]
    eight_bit = [[(plane >> 2).astype(np.uint8) for plane in pair] for pair in planes]
    floats = [[plane.astype(np.float32) for plane in pair] for pair in planes]

    def kernel(metric):
        return best_time(lambda: thread_map_views(lambda pair: metric(*pair), planes, planes[0][0].size), 9)

    def from_rgb(*metrics):
        return best_time(lambda: lfbench.score(reference, distorted, metrics)[metrics[0]].per_view, 5)

    def from_piq(metric, **options):
        # piq takes the reference second.
        return best_time(lambda: [metric(*pair[::-1], data_range=1023, **options).item() for pair in tensors], 3)

    piq_ssim = from_piq(piq.ssim, downsample=False)
    piq_ms_ssim = from_piq(piq.multi_scale_ssim)
    fast = min(
        best_time(lambda: [fast_ssim.ssim(*pair) for pair in eight_bit], 9)[0],
        best_time(lambda: [fast_ssim.ssim(*pair, data_range=1023) for pair in floats], 9)[0],
    )
    piq_vif, piq_iw_ssim = from_piq(piq.vif_p), from_piq(piq.information_weighted_ssim)
    piq_fsim = from_piq(piq.fsim, chromatic=False)
    vmaf, qmiv_psnr, qmiv_iv = peers_on_files(reference, distorted)
    with_qmiv = []
    if qmiv_iv:
        panel = sum(seconds for seconds, _ in (piq_ssim, piq_ms_ssim, piq_iw_ssim, piq_vif, piq_fsim, vmaf))
        with_qmiv = [
            ("IV pair, lfbench.score", from_rgb("iv-psnr", "iv-ssim"), "QMIV", (qmiv_iv, None), 4),
            ("Panel, lfbench.score", from_rgb(*PANEL), "all", (panel + qmiv_psnr + qmiv_iv, None), 7),
        ]
    ssim_kernel = kernel(ssim)
    print(f"\n{name}: {reference.geometry}")
    print(f"{'':24}{'ours':>7}  {'peer':10}{'':>7}{'ratio':>8}{'goal':>6}  largest difference")
    for label, (ours, values), peer, (theirs, expected), goal in [
        ("SSIM kernel", ssim_kernel, "piq", piq_ssim, 40),
        ("SSIM kernel", ssim_kernel, "fast-ssim", (fast, None), 1),
        ("MS-SSIM kernel", kernel(ms_ssim), "piq", piq_ms_ssim, 30),
        ("VIF kernel", kernel(vif), "piq", piq_vif, 25),
        ("IW-SSIM kernel", kernel(iw_ssim), "piq", piq_iw_ssim, 15),
        ("FSIM kernel", kernel(fsim), "piq", piq_fsim, 5),
        ("SSIM, lfbench.score", from_rgb("ssim"), "piq", piq_ssim, 15),
        ("MS-SSIM, lfbench.score", from_rgb("ms-ssim"), "piq", piq_ms_ssim, 15),
        ("VMAF, lfbench.score", from_rgb("vmaf"), "libvmaf", vmaf, 0.9),
        *with_qmiv,
    ]:
        difference = "" if expected is None else f"{np.abs(values - expected).max():.1e}"
        print(
            f"{label:24}{1000 * ours / len(views):7.3f}  {peer:10}{1000 * theirs / len(views):7.3f}"
            f"{theirs / ours:7.1f}x{goal:5}x  {difference}"
        )


def entropy():
    shape, random = (15, 15, 434, 625), np.random.default_rng(0)
    views = random.integers(0, 256, (*shape, 3), np.uint8)
    print()
    for label, confidence, goal in (("without", None, 0.3), ("with", random.random(shape, np.float32), 2)):
        fields = lfbench.LightField(views, confidence=confidence), lfbench.LightField(views ^ 3)
        seconds, _ = best_time(lambda fields=fields: lfbench.score(*fields, ["lfe", "plfe"])["plfe"].value, 3)
        print(f"LFE and pLFE of 15x15 views of 625x434, {label} confidence: {seconds:.2f} s (goal {goal})")


def main():
    if not os.environ.get("LFBENCH_TEST_DATA"):
        sys.exit("Set LFBENCH_TEST_DATA to the folder of public test data.")
    scenes = Path(os.environ["LFBENCH_TEST_DATA"], "lightfields")
    torch.set_num_threads(thread_count())
    torch.set_grad_enabled(False)
    print(f"Metrics, ms a view on {thread_count()} cores")
    for name, options in (("antinous", {}), ("flowers", {}), ("shop", {"views": "5x5"})):
        compare(name, lfbench.read(scenes / name, **options))
    entropy()


if __name__ == "__main__":
    main()
