"""The whole `lfbench evaluate` command on generated tables, beside scipy's way to one metric's bootstrap."""

import csv
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import optimize, special, stats

FAMILIES = ("coding", "interpolation", "3dgs")
METRICS, POOLINGS, RESAMPLES = 20, 12, 1000


def write_tables(folder, scenes, each, side):
    """A run's two tables and its scores. Returns one metric's values and the scores."""
    random = np.random.default_rng(1)
    count = scenes * each
    keys = [(f"scene{n // each}", f"stimulus{n % each}") for n in range(count)]
    family = np.arange(count) % 3
    quality = random.uniform(-5, -0.1, count)
    seen = (
        quality[:, None] + 0.4 * family[:, None] + random.normal(size=(count, METRICS)) * np.linspace(0.2, 2, METRICS)
    )
    views = special.expit((seen[:, None] + random.normal(0, 0.5, (count, side * side, METRICS))) / 2 + 2)
    names = [f"metric{n}" for n in range(METRICS)]
    tables = {
        "scores.csv": [["scene", "stimulus", "score", "ci_low", "ci_high"]]
        + [[*key, score, score - 0.3, score + 0.3] for key, score in zip(keys, quality, strict=True)],
        "results.csv": [["scene", "stimulus", "family", *names]]
        + [[*key, FAMILIES[family[n]], *views[n].mean(axis=0)] for n, key in enumerate(keys)],
        "per_view.csv": [["scene", "stimulus", "row", "column", *names]]
        + [[*key, *divmod(view, side), *views[n, view]] for n, key in enumerate(keys) for view in range(side * side)],
    }
    for name, rows in tables.items():
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return views[:, :, 0].mean(axis=1), quality


def scipy_seconds(values, quality, resamples=50):
    """For one resample of one metric on all stimuli: both rank correlations and a fit."""

    def logistic(x, offset, gain, centre, slope):
        return offset + gain * special.expit(slope * (x - centre))

    warnings.simplefilter("ignore")
    start = time.process_time()
    for drawn in np.random.default_rng(0).integers(len(values), size=(resamples, len(values))):
        x, y = values[drawn], quality[drawn]
        stats.spearmanr(x, y)
        stats.kendalltau(x, y)
        optimize.curve_fit(logistic, x, y, [y.min(), np.ptp(y), x.mean(), 1 / x.std()], maxfev=100_000)
    return (time.process_time() - start) / resamples


def measure(scenes, each, side):
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        peer = scipy_seconds(*write_tables(folder, scenes, each, side)) * METRICS * POOLINGS * RESAMPLES
        command = [
            sys.executable,
            "-m",
            "lfbench_cli",
            "evaluate",
            folder,
            folder / "scores.csv",
            "--out",
            folder / "out",
        ]
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit("The command failed.")
    print(
        f"{scenes * each} stimuli of {side}x{side} views, {METRICS} metrics, {POOLINGS} poolings: "
        f"{seconds:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU), {usage.ru_maxrss / 1024:.0f} MiB; "
        f"a scipy loop would take {peer:.0f} s of CPU without the families"
    )


if __name__ == "__main__":
    measure(8, 18, 9)
    measure(50, 30, 7)
