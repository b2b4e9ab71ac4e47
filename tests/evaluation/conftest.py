import csv
import json
from types import SimpleNamespace

import numpy as np
import pytest

from lfbench.analysis.evaluation.options import EvaluationOptions
from lfbench.report.evaluation_outputs import evaluation_files


@pytest.fixture
def study():
    """72 stimuli: 6 scenes, 3 families, and a true quality in JOD."""
    random = np.random.default_rng(5)
    index = np.arange(72)
    return SimpleNamespace(
        random=random,
        keys={"scene": [f"scene{n // 12}" for n in index], "stimulus": [f"s{n % 12:02}" for n in index]},
        family=np.array(["coding", "interpolation", "3dgs"])[index % 3],
        scene=index // 12,
        quality=random.uniform(-5, -0.1, 72),
    )


@pytest.fixture
def write(tmp_path):
    def write_columns(name, *parts):
        columns = {key: values for part in parts for key, values in part.items()}
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        return tmp_path / name

    return write_columns


@pytest.fixture
def write_views(write, study):
    def write_grids(name, **metrics):
        views = next(iter(metrics.values())).shape[1]
        keys = {key: np.repeat(values, views) for key, values in study.keys.items()}
        place = np.tile(np.arange(views), 72)
        return write(name, keys, {"row": place // 5, "column": place % 5}, {k: v.ravel() for k, v in metrics.items()})

    return write_grids


class Result(dict):
    def row(self, metric, subset="all", table="evaluation", **more):
        wanted = {"metric": metric, "subset": subset, **more}
        return next(row for row in self[table] if wanted.items() <= row.items())

    def metric(self, name):
        return next(metric for metric in self["metrics"] if metric["name"] == name)


@pytest.fixture
def evaluated():
    def run(tables, scores, per_view=(), **options):
        tables = tables if isinstance(tables, list) else [tables]
        files = evaluation_files(tables, scores, EvaluationOptions(**{"resamples": 200} | options), per_view)
        result = Result(json.loads(files["evaluation.json"], parse_constant=pytest.fail))
        result.files = {name: content.decode() for name, content in files.items()}
        return result

    return run
