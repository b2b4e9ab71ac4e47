"""The stimuli that a benchmark asks for, in batches that advance independently of each other."""

from collections.abc import Mapping
from functools import partial
from types import MappingProxyType

from lfbench.codecs.external.manifest import Form
from lfbench.codecs.recipe import TARGET, Recipe
from lfbench.errors import InputError, about
from lfbench.jobs.conditions import DEFAULT_INTERPOLATOR, Condition
from lfbench.jobs.messages import SynthesisKind
from lfbench.jobs.packages import Package, PackageInfo
from lfbench.jobs.records import Frozen, StoredField
from lfbench.lightfield.geometry import Geometry, Index, kept_indices
from lfbench.synthesis.registry import SYNTHESISERS

BATCH_SIZE = 20
"""Enough stimuli to share the work on the reference, and few enough that results come as the run goes."""


class Stimulus(Frozen):
    condition: str
    recipe: Recipe
    step: int
    synthesis: str | None
    package: PackageInfo | None = None

    @property
    def id(self) -> str:
        return f"{self.condition}-{self.recipe.label}"

    @property
    def family(self) -> str:
        return SYNTHESISERS[self.synthesis].family if self.synthesis else "coding"

    @property
    def synthesis_kind(self) -> SynthesisKind:
        return "reconstruct" if self.family == "3dgs" else "interpolate"


class PlannedScene(Frozen):
    name: str
    field: StoredField
    findings: tuple[str, ...] = ()
    """What the reader concluded about its files."""
    ladder: tuple[float, ...] | None = None
    """Target rates for the conditions that have none of their own."""
    interpolator: str = DEFAULT_INTERPOLATOR
    """For the sparse conditions that name no synthesis."""
    hidden: bool = False
    """Whether proponents may not see it."""


class Batch(Frozen):
    """Stimuli of one scene that are scored together."""

    scene: PlannedScene
    stimuli: tuple[Stimulus, ...]
    metrics: tuple[str, ...]
    pictured_view: Index


class Plan(Frozen):
    batches: tuple[Batch, ...]
    anchor: str
    metrics: tuple[str, ...]
    pooling: str


def check_steps(scene: str, geometry: Geometry, conditions: Mapping[str, Condition]) -> None:
    """Refuse a sparse condition that would leave nothing of this scene to synthesise."""
    for name, condition in _applying(conditions, scene).items():
        if condition.step > 1 and max(geometry.rows, geometry.columns) < 3:
            raise InputError(
                f"conditions.{name}: a step keeps every view of {scene}, which has {geometry.rows}x{geometry.columns}; "
                "list the scenes that the condition applies to"
            )


def make_plan(
    scenes: list[PlannedScene],
    conditions: Mapping[str, Condition],
    anchor: str | None,
    metrics: tuple[str, ...],
    pooling: str,
    packages: Mapping[str, Package] = MappingProxyType({}),
) -> Plan:
    """`packages` holds what the conditions name under `package`."""
    batches = []
    for scene in scenes:
        stimuli = [
            stimulus
            for name, condition in _applying(conditions, scene.name).items()
            for stimulus in _stimuli(name, condition, scene, packages)
        ]
        steps = {stimulus.step for stimulus in stimuli} - {1}
        view = _pictured(scene.field.geometry.rows, steps), _pictured(scene.field.geometry.columns, steps)
        batches += [
            Batch(scene=scene, stimuli=tuple(stimuli[start : start + BATCH_SIZE]), metrics=metrics, pictured_view=view)
            for start in range(0, len(stimuli), BATCH_SIZE)
        ]
    return Plan(batches=tuple(batches), anchor=anchor or next(iter(conditions)), metrics=metrics, pooling=pooling)


def _stimuli(name: str, condition: Condition, scene: PlannedScene, packages: Mapping[str, Package]) -> list[Stimulus]:
    with about(f"conditions.{name}"):
        package = _package(condition, scene, packages) if condition.package else None
        part = partial(package.part_for, scene.name, step=condition.step) if package else None
        recipes = condition.recipes(scene.ladder, part)
    info, synthesis = package.info if package else None, condition.method(scene.interpolator)
    return [
        Stimulus(condition=name, recipe=recipe, step=condition.step, synthesis=synthesis, package=info)
        for recipe in recipes
    ]


def _package(condition: Condition, scene: PlannedScene, packages: Mapping[str, Package]) -> Package:
    """The condition's package, if it can code this scene as the condition asks."""
    if condition.package is None or condition.package not in packages:
        raise InputError(f"there is no package {condition.package!r}; upload it first")
    package = packages[condition.package]
    if package.form != Form.ENCODER_AND_DECODER:
        if scene.hidden:
            raise InputError(
                f"the scene {scene.name} is hidden, so it takes an encoder and a decoder, not "
                f"{package.form.description}; send an encoder, or list the scenes that the condition applies to"
            )
        if condition.rates(scene.ladder)[0] != TARGET:
            raise InputError(f"a package of {package.form.description} has no quality to set; give target rates as bpp")
    return package


def _applying(conditions: Mapping[str, Condition], scene: str) -> dict[str, Condition]:
    return {name: entry for name, entry in conditions.items() if entry.scenes is None or scene in entry.scenes}


def _pictured(count: int, steps: set[int]) -> int:
    """The most central of the rows or columns farthest from any coded one, so that crops show synthesis."""
    coded = {index for step in steps for index in kept_indices(count, step)}
    return max(range(count), key=lambda i: (min((abs(i - k) for k in coded), default=0), -abs(2 * i - count + 1)))
