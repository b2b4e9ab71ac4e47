"""A package taken through the server's own plan and handlers, in a store that is then thrown away."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from lfbench.codecs.external.manifest import Form
from lfbench.codecs.recipe import MAX_BPP
from lfbench.errors import InputError, about, unknown
from lfbench.jobs.conditions import Condition
from lfbench.jobs.execution import Handlers, execute
from lfbench.jobs.packages import Package, put_package
from lfbench.jobs.plan import PlannedScene, make_plan
from lfbench.jobs.records import Failure
from lfbench.jobs.scene_import import SceneImport
from lfbench.jobs.store import FolderStore
from lfbench.jobs.stored_fields import put_field
from lfbench.jobs.survey import ready, survey
from lfbench.lightfield.generated import generate_scene
from lfbench.lightfield.views import each_view
from lfbench.report.collection import collect
from lfbench.report.results import StimulusResult
from lfbench_encoder import handlers, unconfined
from lfbench_encoder.sandbox import sandbox_problem
from lfbench_scorer import handlers as scorer

_METRIC = "psnr-y"
# Neither square nor even, so that swapped axes and lost edges show.
_GRID, _SIZE = (3, 5), (70, 101)
_PLAUSIBLE_DECIBELS = 22


class Check(NamedTuple):
    verdict: Literal["ok", "warning", "failed"]
    subject: str
    detail: str
    log: str = ""


class _Bench(NamedTuple):
    package: Package
    store: FolderStore
    handlers: Handlers

    def run(self, scene: PlannedScene, **condition: object) -> list[StimulusResult]:
        conditions = {"check": Condition.model_validate({"package": "checked", **condition})}
        plan = make_plan([scene], conditions, None, (_METRIC,), "mean", {"checked": self.package})
        failures: dict[str, Failure] = {}
        for batch in plan.batches:
            while jobs := ready(survey(batch, self.store, failures)):
                ended = {key: execute(job, self.store, self.handlers) for key, job in jobs.items()}
                failures |= {key: failure for key, failure in ended.items() if failure}
        return collect(plan, self.store, failures).stimuli

    def generated(self, bit_depth: int) -> PlannedScene:
        field = generate_scene(1, grid=_GRID, size=_SIZE, bit_depth=bit_depth)
        return PlannedScene(
            name=f"{bit_depth}-bit scene", field=put_field(self.store, field.geometry, each_view(field))
        )


def check_package(path: Path, scenes: Mapping[str, Path], *, sandboxed: bool) -> Iterator[Check]:
    with TemporaryDirectory() as folder:
        store = FolderStore(Path(folder))
        with about(path):
            package = put_package(store, path)
        if sandboxed and package.code and (problem := sandbox_problem()):
            raise InputError(
                f"the sandbox cannot start: {problem}. To check your own code without it, add --no-sandbox"
            )
        if scenes and package.form == Form.ENCODER_AND_DECODER:
            raise InputError("--scene is for packages of bitstreams; try an encoder on your scenes with lfbench run")
        yield Check("ok", "package", f"{package.form.description}, {package.bytes:,} bytes, {package.digest}")
        bench = _Bench(package, store, {**(handlers if sandboxed else unconfined).HANDLERS, **scorer.HANDLERS})
        yield from _check_encoder(bench) if package.form == Form.ENCODER_AND_DECODER else _check_ready(bench, scenes)


def _check_encoder(bench: _Bench) -> Iterator[Check]:
    knob, scene = bench.package.program.rate_control.knob, bench.generated(8)
    values = [knob.part_way(0.3), knob.part_way(0.7)]
    rates = []
    for value in values if values[0] != values[1] else (knob.finest, knob.coarsest):
        (row,) = bench.run(scene, quality=value)
        yield _verdict(row)
        if not row.bpp:
            return
        rates.append(row.bpp)
    fine, coarse = rates
    if fine <= coarse:
        detail = (
            f"the rate must fall from finest to coarsest; swap them, or check that the encoder heeds {{{knob.name}}}"
        )
        yield Check("failed", "direction", detail)
        return
    yield from map(_verdict, bench.run(scene, bpp=min(float(f"{(fine * coarse) ** 0.5:.3g}"), MAX_BPP)))
    yield from map(_verdict, bench.run(bench.generated(10), quality=values[0]))


def _check_ready(bench: _Bench, scenes: Mapping[str, Path]) -> Iterator[Check]:
    rates: defaultdict[str, defaultdict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for entry in bench.package.supplied:
        rates[entry.scene][entry.step].append(entry.bpp)
    if strays := scenes.keys() - rates.keys():
        raise unknown("scene", min(strays), rates)
    for name, by_step in rates.items():
        if name not in scenes:
            yield Check("warning", name, f"its bitstreams were not checked; add --scene {name}=PATH")
            continue
        scene = PlannedScene(name=name, field=SceneImport(scenes[name], {}, bench.store).run().field)
        if max(by_step) > 1:
            from lfbench_interpolator.handlers import HANDLERS

            bench = bench._replace(handlers={**bench.handlers, **HANDLERS})
        for step, ladder in by_step.items():
            yield from map(_verdict, bench.run(scene, bpp=ladder, step=step))


def _verdict(row: StimulusResult) -> Check:
    subject = f"{row.scene}, {row.control} {row.value:g}"
    if row.failure:
        return Check("failed", subject, row.note, row.failure.log)
    decibels = row.values[_METRIC] or 0.0
    remarks = [row.note] if row.note else []
    if decibels < _PLAUSIBLE_DECIBELS:
        remarks.append("that is low: check the order of the views and the colour space")
    detail = "; ".join([f"{row.bpp:.4g} bpp, {decibels:.2f} dB PSNR-Y", *remarks])
    return Check("warning" if remarks else "ok", subject, detail)
