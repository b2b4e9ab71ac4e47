"""What a study shows: a design applied to a set of results, with everything checked before anything is kept."""

import math
import re
import secrets
from collections.abc import Iterable, Mapping

import numpy as np

from lfbench.analysis.names import name_key
from lfbench.api.common import DIGEST
from lfbench.api.observing import CONTROLS, GAP
from lfbench.api.studies import Outline, SceneChoice, StudyDesign
from lfbench.errors import InputError, about, unknown
from lfbench.jobs.records import Frozen
from lfbench.lightfield.cropping import crop
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import LazyViews
from lfbench.report.results import Results, SceneInfo, StimulusResult
from lfbench.subjective.design import Design, expected_minutes
from lfbench.subjective.options import REFERENCE

MAX_TRIAL_BYTES = 2**29
MAX_TRIALS = 5000
_PAUSE_SECONDS = 1
_ANSWER_SECONDS = 3
_LEAST_WATCHING_SECONDS = 7


class ShownScene(Frozen):
    fields: dict[str, str]
    """The digests of the reference, and then of the stimuli from best to worst by the first metric."""
    crop: tuple[int, ...] | None
    geometry: Geometry
    """Of the part that is shown."""

    @property
    def stimuli(self) -> list[str]:
        return list(self.fields)[1:]

    @property
    def trial_bytes(self) -> int:
        return 2 * 3 * self.geometry.pixels


class StudyPlan(Frozen):
    design: StudyDesign
    scenes: dict[str, ShownScene]
    outline: Outline

    @property
    def digests(self) -> list[str]:
        return list(dict.fromkeys(digest for scene in self.scenes.values() for digest in scene.fields.values()))


def tested(design: StudyDesign, scenes: Mapping[str, ShownScene]) -> dict[str, list[str]]:
    """What each scene has for observers to judge."""
    hidden = [REFERENCE] if design.hidden_references else []
    return {name: [*hidden, *scene.stimuli] for name, scene in scenes.items() if name != design.training_scene}


def plan_study(design: StudyDesign, results: Results) -> tuple[StudyPlan, Results]:
    """The plan, and the part of `results` that it shows."""
    known = {scene.name: scene for scene in results.scenes}
    _check_known("scenes", "scene", design.scenes or (), known)
    _check_known("training_scene", "scene", filter(None, [design.training_scene]), known)
    _check_known("conditions", "condition", design.conditions or (), (row.condition for row in results.stimuli))
    choices = design.scenes or dict.fromkeys(known)
    scenes, shown, unfinished = {}, [], 0
    for name in dict.fromkeys([*choices, *filter(None, [design.training_scene])]):
        choice = choices.get(name) or SceneChoice()
        rows = _chosen(design, choice, name, results)
        finished = [row for row in rows if row.digest and not row.failure]
        unfinished += len(rows) - len(finished)
        if finished:
            scenes[name] = _shown(design, choice, known[name], sorted(finished, key=lambda row: _rank(row, results)))
            shown += finished
        elif design.scenes or name == design.training_scene:
            raise InputError(f"design.scenes: {name} has no finished stimulus among those chosen; choose others")
    notes = [f"{unfinished} stimuli failed or are not finished, and are left out."] if unfinished else []
    if any(scene.geometry.shape != known[name].geometry.shape for name, scene in scenes.items()):
        notes.append("Observers see a part of each field, while its metrics are of the whole.")
    seeded = design if design.seed is not None else design.model_copy(update={"seed": secrets.randbelow(2**53)})
    part = {"scenes": [known[name] for name in scenes], "stimuli": shown, "bd": [], "bd_averages": []}
    plan = StudyPlan(design=seeded, scenes=scenes, outline=_outline(design, scenes, notes))
    return plan, results.model_copy(update=part)


def _check_known(key: str, kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    choices = dict.fromkeys(known)
    with about(f"design.{key}"):
        if strays := [name for name in names if name not in choices]:
            raise unknown(kind, strays[0], choices)


def _chosen(design: StudyDesign, choice: SceneChoice, scene: str, results: Results) -> list[StimulusResult]:
    rows = [row for row in results.stimuli if row.scene == scene]
    if choice.stimuli:
        _check_known(f"scenes.{scene}", "stimulus", choice.stimuli, (row.stimulus for row in rows))
        return [row for row in rows if row.stimulus in choice.stimuli]
    return [row for row in rows if not design.conditions or row.condition in design.conditions]


def _rank(row: StimulusResult, results: Results) -> tuple[float, float]:
    """Only training uses the order, to show the whole range."""
    signed = ((row.values.get(metric.id), -1 if metric.higher_is_better else 1) for metric in results.metrics)
    return next((value * sign for value, sign in signed if value is not None), math.inf), -(row.bpp or 0)


def _shown(design: StudyDesign, choice: SceneChoice, scene: SceneInfo, ranked: list[StimulusResult]) -> ShownScene:
    window = choice.crop or design.crop
    with about(f"design.views: {scene.name}"):
        part, _ = crop(LazyViews(scene.geometry, lambda *_: np.empty(0, np.uint8)), design.views, None)
    with about(f"design.crop: {scene.name}"):
        geometry = crop(part, None, window)[0].geometry
    fields = {REFERENCE: scene.digest} | {row.stimulus: str(row.digest) for row in ranked}
    if not all(re.fullmatch(DIGEST, digest) for digest in fields.values()):
        raise InputError(f"the results of {scene.name} do not name its fields; take them from a run, or with a lab key")
    shown = ShownScene(fields=fields, crop=window, geometry=geometry)
    if shown.trial_bytes > MAX_TRIAL_BYTES:
        scale = math.sqrt(MAX_TRIAL_BYTES / shown.trial_bytes)
        fitting = f"{int(geometry.width * scale)}x{int(geometry.height * scale)}"
        raise InputError(
            f"design.crop: a trial of {scene.name} is {shown.trial_bytes / 2**20:,.0f} MiB of frames, and a browser is "
            f"given {MAX_TRIAL_BYTES // 2**20}; give a crop (--crop {fitting} "
            "fits), or sweep fewer views (--views)"
        )
    return shown


def _outline(design: StudyDesign, scenes: dict[str, ShownScene], notes: list[str]) -> Outline:
    judged = tested(design, scenes)
    _check_scalable(design, judged)
    counts = [len(names) for names in judged.values()]
    sweep = (
        sum(scenes[name].geometry.view_count * len(names) for name, names in judged.items()) / sum(counts) / design.fps
    )
    watching = 2 * (sweep + _PAUSE_SECONDS) if design.sequential else sweep
    seconds = max(watching, _LEAST_WATCHING_SECONDS) + _ANSWER_SECONDS
    extra = design.training + design.repeats + (design.method == "hybrid" and design.training > 0)
    all_pairs = sum(math.comb(count, 2) for count in counts)
    most_pairs = 0 if design.method in ("dscs", "dsis") else min(all_pairs, design.max_pairs or all_pairs)
    if design.method == "pairs" and most_pairs < (linking := sum(counts) - len(counts)):
        notes = [
            *notes,
            f"It takes {linking} pairs to link the stimuli, so this cap needs many observers.",
        ]
    paired = len(set(design.pair_categories))
    rated = [] if design.method == "pairs" else counts
    if sum(rated) + most_pairs > MAX_TRIALS:
        raise InputError(f"an observer could get over {MAX_TRIALS:,} trials; choose fewer stimuli, or give max_pairs")
    session = Design(
        rated, paired=paired, cap=design.max_pairs, extra_ratings=extra, rating_seconds=seconds, pair_seconds=seconds
    )
    minutes = expected_minutes(session, None if design.method == "hybrid" else most_pairs)
    width = max(scene.geometry.width for scene in scenes.values())
    return Outline(
        scenes=len(judged),
        stimuli=sum(len(scenes[name].stimuli) for name in judged),
        trials=round(minutes * 60 / seconds),
        minutes=round(minutes, 1),
        width=width if design.sequential else 2 * width + GAP,
        height=max(scene.geometry.height for scene in scenes.values()) + CONTROLS,
        trial_bytes=max(scene.trial_bytes for scene in scenes.values()),
        notes=notes,
    )


def _check_scalable(design: StudyDesign, judged: dict[str, list[str]]) -> None:
    """What would otherwise come to light only after people have voted."""
    if not judged:
        raise InputError("no finished stimulus is left to test; choose other scenes or conditions")
    if design.method == "pairs" and (lone := [scene for scene, names in judged.items() if len(names) < 2]):
        raise InputError(f"{lone[0]} has one stimulus, and nothing to pair it with; add one, or hidden_references")
    for names in (list(judged), *judged.values()):
        spellings: dict[str, str] = {}
        for name in names:
            if (other := spellings.setdefault(name_key(name), name)) != name:
                raise InputError(f"a vote table cannot tell {other!r} from {name!r}; leave one out, or rename it")
