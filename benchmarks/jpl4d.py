"""`jpl4d` beside JPLM: sizes, PSNR and seconds at three lambdas, and the cost of a target rate.

Run as `python benchmarks/jpl4d.py`, with LFBENCH_TEST_DATA set to the folder of public test data, and LFBENCH_JPLM
to the folder of jpl-encoder-bin and jpl-decoder-bin. Without that, only ours runs.

JPLM goes from PGX files to PGX files. Ours goes from RGB views in memory to RGB views, so it also converts the colour.
"""

import os
import subprocess
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import lfbench
from lfbench.codecs.bitstream_file import decode_file, encode_file
from lfbench.codecs.external.commands import filled
from lfbench.codecs.external.exchange import Exchange
from lfbench.codecs.external.manifest import MANIFEST, Manifest
from lfbench.codecs.jpl4d.container import open_codestream
from lfbench.codecs.jpl4d.decoder import decode_planes
from lfbench.codecs.jpl4d.jplm import write_package
from lfbench.codecs.jpl4d.spec import JplmSettings
from lfbench.codecs.recipe import Recipe
from lfbench.jobs.yaml_file import read_yaml
from lfbench.lightfield.colour import to_luma
from lfbench.threads import limit_threads, thread_count

COLOUR = "bt709-limited"
LAMBDAS = (100, 1000, 10000)
TARGETS = (0.005, 0.02, 0.1, 0.75)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def ours(field: lfbench.LightField, control: str, value: float, file: Path) -> object:
    return encode_file(field, Recipe.checked("jpl4d", {"colour": COLOUR}, control, value), file)


def our_seconds(field: lfbench.LightField, value: float, file: Path) -> tuple[float, float]:
    return seconds(partial(ours, field, "lambda", value, file)), seconds(lambda: deque(decode_file(file)[1], maxlen=0))


def peer(binaries: str, field: lfbench.LightField, folder: Path) -> Callable[[float, Path], list[float]]:
    """A function that codes the field into a file and decodes it by JPLM, and gives the seconds of each."""
    write_package(JplmSettings(binaries=binaries, colour=COLOUR), Path, folder)
    program = read_yaml(folder / MANIFEST, Manifest).program
    exchange = Exchange(program, field.geometry)
    values = exchange.placeholders | {name: exchange.place(folder, name) for name in ("input", "output")}
    exchange.write(field, folder / "input")

    unwrapped = program.encode[3:]  # without the copy of the input that a package makes

    def run(value: float, file: Path) -> list[float]:
        given = values | {"package": Path(binaries).resolve(), "lambda": value, "bitstream": file}
        calls = (filled(command, given) for command in (unwrapped, program.decode))
        return [seconds(partial(subprocess.run, call, cwd=folder, check=True, capture_output=True)) for call in calls]

    return run


def psnr_y(field: lfbench.LightField, file: Path) -> float:
    """Of the decoded planes, averaged in dB over the views."""
    planes = decode_planes(open_codestream(file))
    errors = [
        np.mean((planes.read_view(*index)[0] - to_luma(field.view(*index), field.bit_depth).astype(float)) ** 2)
        for index in field.geometry.indices()
    ]
    return float(np.mean(10 * np.log10(1023**2 / np.array(errors))))


def compare(field: lfbench.LightField, folder: Path) -> None:
    file, theirs = folder / "ours.jpl", folder / "theirs.jpl"
    run_peer = peer(binaries, field, folder) if (binaries := os.environ.get("LFBENCH_JPLM")) else None
    for value in LAMBDAS:
        with limit_threads(1):
            alone = our_seconds(field, value, file)
        times = our_seconds(field, value, file)
        line = (
            f"  lambda {value:<6}{8 * file.stat().st_size / field.geometry.pixels:.4f} bpp {psnr_y(field, file):.3f} dB"
        )
        line += "; encode, decode {:.2f}, {:.2f} s; on one thread {:.2f}, {:.2f} s".format(*times, *alone)
        if run_peer:
            peers = run_peer(value, theirs)
            line += "; JPLM {:.2f}, {:.2f} s; {:.1f}x, {:.1f}x".format(*peers, *np.divide(peers, times))
            line += "; same bytes" if file.read_bytes() == theirs.read_bytes() else "; OTHER BYTES"
        print(line)
    for target in TARGETS:
        start = time.perf_counter()
        found = ours(field, "bpp", target, file)
        share = (time.perf_counter() - start) / seconds(partial(ours, field, "lambda", found.value, file))
        print(f"  {target} bpp: off by {found.bpp / target - 1:+.2%} after {found.encodes} encodes, {share:.1f}x one")


def main() -> None:
    data = os.environ.get("LFBENCH_TEST_DATA")
    if not data:
        print("Nothing measured: set LFBENCH_TEST_DATA to the folder of public test data.")
        return
    print(f"{thread_count()} threads")
    for scene in ("antinous", "flowers"):
        field = lfbench.read(Path(data, "lightfields", scene))
        with TemporaryDirectory() as folder:
            small = lfbench.LightField(field.views[:2, :2, :64, :64])
            ours(small, "bpp", 1, Path(folder, "warm.jpl"))  # compiles the kernels
            lfbench.read(Path(folder, "warm.jpl"))
            print(scene)
            compare(field, Path(folder))


if __name__ == "__main__":
    main()
