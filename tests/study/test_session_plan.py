import random
from collections import Counter
from itertools import combinations, pairwise

from hypothesis import given
from hypothesis import strategies as st

from lfbench.subjective.session_plan import pair_trials, rating_trials, training_trials

counts = st.lists(st.integers(1, 9), min_size=1, max_size=5)


def stimuli(counts):
    return {f"scene{place}": [f"s{n}" for n in range(count)] for place, count in enumerate(counts)}


@given(counts, st.integers(0, 6), st.randoms(use_true_random=True))
def test_a_scene_follows_itself_no_more_often_than_it_must(counts, repeats, rng):
    trials = rating_trials(stimuli(counts), repeats, rng)
    largest = max(Counter(trial.scene for trial in trials).values())
    assert sum(a.scene == b.scene for a, b in pairwise(trials)) == max(0, 2 * largest - len(trials) - 1)


@given(counts, st.integers(0, 6), st.randoms(use_true_random=True))
def test_each_stimulus_is_rated_once_and_a_repeat_comes_later_but_not_next(counts, repeats, rng):
    trials = rating_trials(stimuli(counts), repeats, rng)
    tests = [(trial.scene, trial.right) for trial in trials if trial.kind == "test"]
    assert sorted(tests) == [(scene, name) for scene, names in stimuli(counts).items() for name in names]
    assert len(trials) - len(tests) == min(repeats, sum(counts) - len(counts))
    shown = [(trial.scene, trial.right) for trial in trials]
    assert all(shown.index(shown[place]) < place - 1 for place, trial in enumerate(trials) if trial.kind == "repeat")


@given(counts, st.floats(0.2, 1), st.randoms(use_true_random=True))
def test_every_stimulus_is_on_each_side_equally_often(counts, share, rng):
    every = [(scene, *pair) for scene, names in stimuli(counts).items() for pair in combinations(names, 2)]
    pairs = [pair for pair in every if rng.random() <= share]
    trials = pair_trials(pairs, 2, rng)
    tests = [(trial.scene, trial.left, trial.right) for trial in trials if trial.kind == "test"]
    assert sorted((scene, *sorted(sides)) for scene, *sides in tests) == pairs
    balance = Counter((scene, left) for scene, left, _ in tests)
    balance.subtract((scene, right) for scene, _, right in tests)
    assert set(balance.values()) <= {-1, 0, 1}
    assert all((trial.scene, trial.right, trial.left) in tests for trial in trials if trial.kind == "repeat")


def test_the_order_follows_from_the_seed():
    first, again, other = (rating_trials(stimuli([6, 6]), 2, random.Random(seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_training_spans_the_range():
    trials = training_trials("rating", {"a": ["best", "good", "middle", "poor", "worst"]}, 3)
    assert [trial.right for trial in trials] == ["worst", "best", "middle"]
