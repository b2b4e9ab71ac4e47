"""The order of one observer's trials, and which side each picture takes."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lfbench.subjective.options import REFERENCE

Task = Literal["rating", "pair"]
Kind = Literal["test", "repeat", "training"]


@dataclass(frozen=True)
class Trial:
    """A rating has the reference on the left, and what is rated on the right."""

    task: Task
    scene: str
    left: str
    right: str
    kind: Kind = "test"


def rating_trials(stimuli: Mapping[str, Sequence[str]], repeats: int, rng: random.Random) -> list[Trial]:
    """Each scene's stimuli once, and up to `repeats` of them again."""
    trials = [Trial("rating", scene, REFERENCE, name) for scene, names in stimuli.items() for name in names]
    return _ordered(trials, repeats, rng)


def pair_trials(pairs: Iterable[tuple[str, str, str]], repeats: int, rng: random.Random) -> list[Trial]:
    """Each (scene, a, b) once, and up to `repeats` of them again with the sides changed."""
    return _ordered(_balanced(pairs, rng), repeats, rng)


def training_trials(task: Task, ranked: Mapping[str, Sequence[str]], count: int) -> list[Trial]:
    """Trials that span the range, from each scene's stimuli `ranked` best first. Scenes take turns."""
    trials, scenes = [], list(ranked)
    for turn in range(count):
        scene = scenes[turn % len(scenes)]
        names = ranked[scene]
        # The worst, the best and the middle come first.
        name = names[round((1, 0, 0.5, 0.75, 0.25)[turn % 5] * (len(names) - 1))]
        sides = (name, REFERENCE) if task == "pair" and turn % 2 else (REFERENCE, name)
        trials.append(Trial(task, scene, *sides, "training"))
    return trials


def _balanced(pairs: Iterable[tuple[str, str, str]], rng: random.Random) -> list[Trial]:
    """Each stimulus is on the left as often as on the right, give or take one.

    A walk along the pairs enters a stimulus on the right and leaves it on the left, so only its two ends are out of
    balance. Walks start from stimuli with an odd number of pairs while there are any; the rest are closed.
    """
    partners: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for scene, a, b in pairs:
        partners[scene, a].append(b)
        partners[scene, b].append(a)
    trials = []
    starts = rng.sample(sorted(partners), len(partners))
    for odd_only in (True, False):
        for scene, name in starts:
            if not odd_only or len(partners[scene, name]) % 2:
                while others := partners[scene, name]:
                    other = others.pop(rng.randrange(len(others)))
                    partners[scene, other].remove(name)
                    trials.append(Trial("pair", scene, name, other))
                    name = other
    return trials


def _ordered(trials: list[Trial], repeats: int, rng: random.Random) -> list[Trial]:
    queues: defaultdict[str, list[Trial]] = defaultdict(list)
    for trial in rng.sample(trials, len(trials)):
        queues[trial.scene].append(trial)
    # Another trial of its scene comes between a trial and its repeat, so a scene's last is never repeated.
    repeatable = [trial for queue in queues.values() for trial in queue[:-1]]
    for trial in rng.sample(repeatable, min(repeats, len(repeatable))):
        queue = queues[trial.scene]
        again = replace(trial, left=trial.right, right=trial.left) if trial.task == "pair" else trial
        queue.insert(rng.randint(queue.index(trial) + 2, len(queue)), replace(again, kind="repeat"))
    return _interleaved(queues, rng)


def _interleaved(queues: Mapping[str, list[Trial]], rng: random.Random) -> list[Trial]:
    """The same scene comes twice running only if it has more trials than the others can separate."""
    order: list[Trial] = []
    while waiting := {scene: len(queue) for scene, queue in queues.items() if queue}:
        others = [scene for scene in waiting if not order or scene != order[-1].scene] or list(waiting)
        total = sum(waiting.values())
        choices = [scene for scene in others if 2 * waiting[scene] > total] or others
        order.append(queues[rng.choices(choices, [waiting[scene] for scene in choices])[0]].pop(0))
    return order
