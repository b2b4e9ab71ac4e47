"""The rest of the chain on a finished run: simulated observers, their scale, and the metrics against it."""

from collections import defaultdict
from pathlib import Path

from lfbench.analysis.evaluation.options import EvaluationOptions
from lfbench.atomic import write_set
from lfbench.report.evaluation_outputs import evaluation_files
from lfbench.report.results import Results
from lfbench.report.scale_outputs import scale_files
from lfbench.subjective.options import ScaleOptions
from lfbench.subjective.simulation import Truth, simulate_votes, simulated_tables

OBSERVERS = 20
_WORST_JOD, _BEST_JOD = -4.5, -0.3
_SYNTHESIS_PENALTY = 0.5


def simulate_study(run: Path, out: Path) -> None:
    """Write the folders `votes`, `scale` and `evaluation` in `out`."""
    table = run / "results.csv"
    votes = simulate_votes(
        _invented_truth(Results.model_validate_json((run / "results.json").read_bytes())), OBSERVERS, 0
    )
    tables = {name: text.encode() for name, text in simulated_tables(votes).items()}
    write_set(out / "votes", tables)
    write_set(out / "scale", scale_files([out / "votes" / name for name in tables], ScaleOptions(), table))
    scores = out / "scale/scores.csv"
    write_set(out / "evaluation", evaluation_files([table], scores, EvaluationOptions(), [run / "per_view.csv"]))


def _invented_truth(results: Results) -> Truth:
    """Observers who follow PSNR-Y, and mind synthesised views a little more than it does."""
    decibels = [(row, value) for row in results.stimuli if (value := row.values.get("psnr-y")) is not None]
    lowest, highest = min(value for _, value in decibels), max(value for _, value in decibels)
    truth: dict[str, dict[str, float]] = defaultdict(dict)
    for row, value in decibels:
        score = _WORST_JOD + (_BEST_JOD - _WORST_JOD) * (value - lowest) / (highest - lowest)
        truth[row.scene][row.stimulus] = score - _SYNTHESIS_PENALTY * (row.family != "coding")
    return truth
