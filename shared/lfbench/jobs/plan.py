"""The stimuli that a benchmark asks for, in batches that advance independently of each other."""

from collections.abc import Mapping

from lfbench.codecs.recipe import Recipe
from lfbench.errors import InputError
from lfbench.jobs.conditions import Condition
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

    @property
    def id(self) -> str:
        return f"{self.condition}-{self.recipe.label}"

    @property
    def family(self) -> str:
        return SYNTHESISERS[self.synthesis].family if self.synthesis else "coding"


class PlannedScene(Frozen):
    name: str
    field: StoredField
    findings: tuple[str, ...] = ()
    """What the reader concluded about its files."""
    ladder: tuple[float, ...] | None = None
    """Target rates for the conditions that have none of their own."""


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
) -> Plan:
    batches = []
    for scene in scenes:
        stimuli = [
            Stimulus(condition=name, recipe=recipe, step=condition.step, synthesis=condition.method)
            for name, condition in _applying(conditions, scene.name).items()
            for recipe in condition.recipes(scene.ladder)
        ]
        steps = {stimulus.step for stimulus in stimuli} - {1}
        view = _pictured(scene.field.geometry.rows, steps), _pictured(scene.field.geometry.columns, steps)
        batches += [
            Batch(scene=scene, stimuli=tuple(stimuli[start : start + BATCH_SIZE]), metrics=metrics, pictured_view=view)
            for start in range(0, len(stimuli), BATCH_SIZE)
        ]
    return Plan(batches=tuple(batches), anchor=anchor or next(iter(conditions)), metrics=metrics, pooling=pooling)


def _applying(conditions: Mapping[str, Condition], scene: str) -> dict[str, Condition]:
    return {name: entry for name, entry in conditions.items() if entry.scenes is None or scene in entry.scenes}


def _pictured(count: int, steps: set[int]) -> int:
    """The most central of the rows or columns farthest from any coded one, so that crops show synthesis."""
    coded = {index for step in steps for index in kept_indices(count, step)}
    return max(range(count), key=lambda i: (min((abs(i - k) for k in coded), default=0), -abs(2 * i - count + 1)))
