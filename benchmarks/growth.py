"""Whether time and memory grow faster than the work: each step as a command, on generated fields of four shapes."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

COMMAND = str(Path(sys.executable).with_name("lfbench"))
FIELDS = {
    "small": ((9, 9), (192, 256), 8),
    "lenslet": ((13, 13), (434, 625), 10),
    "row": ((1, 101), (720, 960), 8),
    "large": ((17, 17), (1024, 1024), 8),
}
PANEL = "psnr-y,psnr-yuv,ssim,ms-ssim,iw-ssim,vif,fsim,iv-psnr,iv-ssim,vmaf,plfe"
STEPS = {
    "x265 encode, QP 27": "encode field a.hevc --qp 27",
    "x265 decode": "decode a.hevc decoded",
    "panel and pLFE": f"score field decoded --metrics {PANEL}",
    "jpl4d encode, 0.12 bpp": "encode field a.jpl --bpp 0.12",
    "jpl4d decode": "decode a.jpl decoded --overwrite",
    "AV1 encode, CRF 30": "encode field a.obu --crf 30",
    "keep every fourth view": "convert field sparse --step 4",
    "flow": "synthesize sparse decoded --overwrite",
}
SLOW_STEPS = {"3dgs": "synthesize sparse decoded --overwrite --method 3dgs"}
"""Left out on the two larger fields."""
# A child's peak memory starts from its parent's, so this process loads no library.
RENDER = """
import lfbench
from lfbench.lightfield.generated import generate_scene
lfbench.write(generate_scene(7, grid={}, size={}, bit_depth={}), "field")
"""


def measured(arguments, folder):
    """Seconds by the clock and of CPU, and the peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [COMMAND, *arguments.split()], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"lfbench {arguments} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main():
    with TemporaryDirectory() as temporary:
        for name in sys.argv[1:] or FIELDS:
            (rows, columns), (height, width), depth = FIELDS[name]
            (folder := Path(temporary, name)).mkdir()
            subprocess.run([sys.executable, "-c", RENDER.format(*FIELDS[name])], cwd=folder, check=True)
            megapixels = rows * columns * height * width / 1e6
            print(f"\n{name}: {rows}x{columns} views of {width}x{height}, {depth} bits, {megapixels:.0f} megapixels")
            for step, arguments in (STEPS | (SLOW_STEPS if megapixels < 50 else {})).items():
                seconds, cpu, memory = measured(arguments, folder)
                print(
                    f"{step:24}{seconds:7.1f} s{1000 * seconds / megapixels:7.0f} ms a megapixel"
                    f"{cpu / seconds:5.1f} cores{memory:7.0f} MB",
                    flush=True,
                )
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
