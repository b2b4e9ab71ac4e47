"""`lfbench demo`."""

from pathlib import Path
from typing import Annotated

import typer

from lfbench.errors import InputError
from lfbench_cli.parameters import AsJson
from lfbench_cli.run import Cores, run

_SCENES = {"near": (1, 1.5), "far": (2, 0.6)}
"""The seed and the parallax of each."""

_BENCHMARK = """\
# Written by `lfbench demo`. Copy it, name your own scenes, and run it with `lfbench run FILE --out DIR`.
scenes:
  near: scenes/near
  far: scenes/far
anchor: x265
metrics: [psnr-y, psnr-yuv, ssim, ms-ssim]
conditions:
  x265:      {codec: x265, scan: serpentine, qp: [22, 27, 32, 37]}
  jpl4d:     {codec: jpl4d, lambda: [700, 2500, 9000, 32000]}
  x265+flow: {codec: x265, qp: [22, 27, 32, 37], step: 4, synthesis: flow}
"""
_SPLATTING = """\
  x265+3dgs: {codec: x265, qp: [22, 27, 32, 37], step: 4, synthesis: 3dgs}
"""


def demo(
    out: Annotated[Path, typer.Option(help="The folder for the scenes and the results.")] = Path("demo-out"),
    simulate_study: Annotated[
        bool, typer.Option("--simulate-study", help="Go on to simulated observers, their scale and the evaluation.")
    ] = False,
    cores: Cores = None,
    as_json: AsJson = False,
) -> None:
    """Render two small scenes and run a benchmark on them."""
    from lfbench.atomic import write_text
    from lfbench.synthesis.registry import SYNTHESISERS

    file = out / "demo.yaml"
    if file.exists() and file.read_bytes() not in (_BENCHMARK.encode(), (_BENCHMARK + _SPLATTING).encode()):
        raise InputError(f"{file}: it has been edited; run it with `lfbench run`, or give the demo another --out")
    for name, (seed, parallax) in _SCENES.items():
        if not (out / "scenes" / name).exists():
            from lfbench.lightfield.generated import generate_scene
            from lfbench.lightfield.writing import write

            typer.echo(f"Rendering the scene {name}", err=True)
            write(generate_scene(seed, parallax=parallax), out / "scenes" / name, "png")
    splatting = SYNTHESISERS["3dgs"].installed
    write_text(file, _BENCHMARK + _SPLATTING * splatting)
    run(file, out, cores=cores, as_json=as_json)
    if not splatting:
        typer.echo("Left out: 3D Gaussian splatting, which needs the extra `learned`.", err=True)
    if simulate_study:
        _simulate(out, out / "simulated-study")


def _simulate(run_folder: Path, out: Path) -> None:
    from lfbench.analysis.simulated import SIMULATED_NOTICE
    from lfbench_cli.local.simulated_study import simulate_study

    simulate_study(run_folder, out)
    typer.echo(f"Scale: {out / 'scale/report.html'}\nEvaluation: {out / 'evaluation/report.html'}", err=True)
    typer.echo(SIMULATED_NOTICE, err=True)
