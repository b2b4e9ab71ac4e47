"""`lfbench plan-study`: what a subjective test will cost."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lfbench.errors import invalid
from lfbench_cli.parameters import AsJson
from lfbench_cli.printing import print_json, print_table

if TYPE_CHECKING:
    from lfbench.subjective.planning import Need

_NOTE = "From simulated observers: a guide to planning, and no evidence about people, metrics or codecs."


def plan_study(
    scenes: Annotated[int, typer.Option(min=1, max=100, help="How many scenes.")] = 8,
    stimuli: Annotated[int, typer.Option(min=2, max=100, help="How many a scene has, besides its reference.")] = 18,
    scores: Annotated[Path | None, typer.Option(help="Instead, a table of scene, stimulus and score in JOD.")] = None,
    width: Annotated[float, typer.Option(help="The wanted width of a 95 % interval, end to end, in JOD.")] = 1.0,
    model: Annotated[str, typer.Option(help="How the votes will be scaled: counting or joint.")] = "counting",
    paired: Annotated[str, typer.Option(help="The categories that get pairs.")] = "Slightly worse,Worse",
    cap: Annotated[int | None, typer.Option(help="The most pairs for one observer.")] = None,
    hidden_reference: Annotated[bool, typer.Option(help="Whether each scene's reference is rated too.")] = True,
    rating_seconds: Annotated[float, typer.Option(help="The time of one rating trial.")] = 15,
    pair_seconds: Annotated[float, typer.Option(help="The time of one pair trial.")] = 15,
    seed: Annotated[int, typer.Option(help="Of the simulation.")] = 0,
    simulate: Annotated[Path | None, typer.Option(help="Plan nothing; write simulated votes to this folder.")] = None,
    observers: Annotated[int, typer.Option(min=1, max=200, help="How many observers --simulate has.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Say how many observers and minutes a subjective test needs, beside a full pair comparison."""
    from pydantic import ValidationError

    from lfbench.atomic import write_set
    from lfbench.subjective import planning
    from lfbench.subjective.simulation import random_truth, simulated_tables
    from lfbench.subjective.stimulus_table import read_truth

    try:
        options = planning.PlanOptions.model_validate(
            {"width": width, "model": model, "paired": paired.split(","), "cap": cap, "seed": seed}
            | {"hidden_reference": hidden_reference, "rating_seconds": rating_seconds, "pair_seconds": pair_seconds}
        )
    except ValidationError as error:
        raise invalid(error) from error
    truth = read_truth(scores) if scores else random_truth(scenes, stimuli, seed)
    result = {"simulated": True, "note": _NOTE, "options": options.model_dump()}
    if simulate:
        tables = simulated_tables(planning.simulate_plan(truth, observers, seed, options))
        write_set(simulate, {name: text.encode() for name, text in tables.items()})
        result["files"] = files = [str(simulate / name) for name in tables]
        if not as_json:
            typer.echo("\n".join([*files, _NOTE]))
    else:
        needs = planning.plan_study(truth, options)
        result["designs"] = list(map(asdict, needs))
        if not as_json:
            _print(needs)
    if as_json:
        print_json(result)


def _print(needs: list["Need"]) -> None:
    header = ["Design", "Observers", "Width (JOD)", "Ratings each", "Pairs each", "Minutes each", "Minutes in all"]
    rows = [
        [
            *(need.design, f"{'about ' if need.extrapolated else ''}{need.observers:,}", f"{need.width:.2f}"),
            *(f"{value:,.0f}" for value in (need.ratings_each, need.pairs_each, need.minutes_each, need.minutes)),
        ]
        for need in needs
    ]
    print_table([header, *rows], text_columns=1)
    typer.echo(_NOTE)
