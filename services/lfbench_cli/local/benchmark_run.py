"""A benchmark file from start to end: check all of it, import its scenes, run its jobs, write its results."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import typer

from lfbench.errors import InputError, about
from lfbench.jobs.benchmark import Benchmark
from lfbench.jobs.conditions import Condition
from lfbench.jobs.dispatch import SERVICE_HANDLERS
from lfbench.jobs.external_codecs import externals_packaged
from lfbench.jobs.messages import Kind
from lfbench.jobs.packages import Package, put_package
from lfbench.jobs.plan import PlannedScene, check_steps, make_plan
from lfbench.jobs.scene_import import SceneImport
from lfbench.jobs.store import FolderStore
from lfbench.jobs.yaml_file import read_yaml, relative_to_file
from lfbench.report.collection import collect
from lfbench.report.outputs import write_outputs
from lfbench.report.results import Results
from lfbench_cli.local.progress import RunProgress
from lfbench_cli.local.scheduler import Scheduler
from lfbench_cli.printing import with_progress


def run_benchmark(file: Path, out: Path, store_folder: Path, *, sandboxed: bool = True) -> Results:
    benchmark = read_yaml(file, Benchmark)
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: this is a file; give --out a folder")
    store = FolderStore(store_folder.absolute())
    with about(file):
        benchmark.require_ready()
        imports = dict(_checked_scenes(benchmark, file.parent, store))
    out.mkdir(parents=True, exist_ok=True)
    with store.held():
        with about(file), externals_packaged(benchmark.conditions, file.parent) as conditions:
            packages = _packages(conditions, file.parent, store)
            scenes = [_imported(name, scene, benchmark) for name, scene in imports.items()]
            plan = make_plan(scenes, conditions, benchmark.anchor, benchmark.metrics, benchmark.pooling, packages)
        if not sandboxed and any(package.code for package in packages.values()):
            typer.echo("Packages run with your rights; --sandbox confines them.", err=True)
        scheduler = Scheduler(plan, store, RunProgress(), _handlers(sandboxed))
        scheduler.run()
        results = collect(plan, store, scheduler.failures)
        write_outputs(results, out)
    return results


def _handlers(sandboxed: bool) -> dict[Kind, str]:
    unconfined = "lfbench_encoder.unconfined:HANDLERS"
    return SERVICE_HANDLERS if sandboxed else {**SERVICE_HANDLERS, "encode": unconfined, "decode": unconfined}


def _packages(conditions: dict[str, Condition], folder: Path, store: FolderStore) -> dict[str, Package]:
    packages = {}
    for name, condition in conditions.items():
        if condition.package and condition.package not in packages:
            with about(f"conditions.{name}: {condition.package}"):
                packages[condition.package] = put_package(store, relative_to_file(folder, condition.package))
    return packages


def _checked_scenes(benchmark: Benchmark, folder: Path, store: FolderStore) -> Iterator[tuple[str, SceneImport]]:
    for name, entry in benchmark.scenes.items():
        with about(f"scenes.{name}"):
            scene = SceneImport(*entry.located(folder), store)
        check_steps(name, scene.geometry, benchmark.conditions)
        yield name, scene


def _imported(name: str, scene: SceneImport, benchmark: Benchmark) -> PlannedScene:
    with about(f"scenes.{name}"):
        imported = scene.run(partial(with_progress, total=scene.geometry.view_count, description=f"Reading {name}"))
    return PlannedScene(
        name=name,
        field=imported.field,
        findings=imported.findings,
        ladder=benchmark.ladder(name),
        interpolator=benchmark.scenes[name].interpolator,
    )
