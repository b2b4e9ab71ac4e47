"""The command as users meet it: start-up, the demo, a real benchmark, its rerun, and the workers' memory."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import lfbench

COMMAND = str(Path(sys.executable).with_name("lfbench"))
EXAMPLE = Path(__file__).parents[1] / "examples" / "benchmark.yaml"


def timed(*arguments, **environment):
    start = time.perf_counter()
    subprocess.run([COMMAND, *map(str, arguments)], check=True, capture_output=True, env=os.environ | environment)
    return time.perf_counter() - start


def watched(*arguments):
    """The seconds that the command takes, and the most memory in MB that any of its workers holds."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max([peak, *(worker.memory_info().rss for worker in process.children())])
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"lfbench {arguments} exited with {process.returncode}")
    return time.perf_counter() - start, peak / 1e6


def one_scene(folder, name, **options):
    """The example's conditions on one scene."""
    conditions = EXAMPLE.read_text().partition("conditions:")[2]
    (folder / "one.yaml").write_text(
        f"scenes: {{one: {dict(path=f'data/{name}', **options)}}}\nconditions:{conditions}"
    )
    return watched(
        "run", folder / "one.yaml", "--out", folder / "out", "--store", folder / ("tiny" if options else "all")
    )


def main():
    if not os.environ.get("LFBENCH_TEST_DATA"):
        sys.exit("Set LFBENCH_TEST_DATA to the folder of public test data.")
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "data").symlink_to(Path(os.environ["LFBENCH_TEST_DATA"], "lightfields").resolve())
        print(f"lfbench --help: {min(timed('--help') for _ in range(5)):.2f} s (goal 0.3)")
        cache = {"NUMBA_CACHE_DIR": str(folder / "cache")}
        print(f"lfbench demo, compiling: {timed('demo', '--out', folder / 'cold', **cache):.1f} s")
        print(f"lfbench demo, compiled: {timed('demo', '--out', folder / 'warm', **cache):.1f} s (goal 60)")
        timed("demo", "--out", folder / "compiled")
        _, libraries = one_scene(folder, "flowers", window="16x16")
        print(f"A worker on views of 16x16, which is its libraries: {libraries:.0f} MB")
        for name in ("flowers", "antinous", "shop"):
            seconds, peak = one_scene(folder, name)
            raw = 3 * lfbench.open_field(folder / "data" / name).geometry.pixels / 1e6
            print(
                f"{name}, 8 stimuli: {seconds:.1f} s; a worker peaks at {peak:.0f} MB, "
                f"its libraries and {(peak - libraries) / raw:.1f}x the scene (limit 4x)"
            )
        shutil.copy(EXAMPLE, folder)
        rerun = min(
            timed("run", folder / EXAMPLE.name, "--out", folder / "out", "--store", folder / "all") for _ in "123"
        )
        print(f"Unchanged rerun of all 24 stimuli: {rerun:.2f} s (goal 2)")


if __name__ == "__main__":
    main()
