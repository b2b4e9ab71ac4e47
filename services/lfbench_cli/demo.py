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
conditions:
  x265:        {codec: x265, scan: serpentine, qp: [22, 27, 32, 37]}
  x265-spiral: {codec: x265, scan: spiral, qp: [22, 27, 32, 37]}
  x265+flow:   {codec: x265, qp: [22, 27, 32, 37], step: 4, synthesis: flow}
anchor: x265
metrics: [psnr-y, psnr-yuv, ssim, ms-ssim]
"""


def demo(
    out: Annotated[Path, typer.Option(help="The folder for the scenes and the results.")] = Path("demo-out"),
    cores: Cores = None,
    as_json: AsJson = False,
) -> None:
    """Render two small scenes and run a benchmark on them."""
    from lfbench.atomic import write_text

    file = out / "demo.yaml"
    if file.exists() and file.read_bytes() != _BENCHMARK.encode():
        raise InputError(f"{file}: it has been edited; run it with `lfbench run`, or give the demo another --out")
    for name, (seed, parallax) in _SCENES.items():
        if not (out / "scenes" / name).exists():
            from lfbench.lightfield.generated import generate_scene
            from lfbench.lightfield.writing import write

            typer.echo(f"Rendering the scene {name}", err=True)
            write(generate_scene(seed, parallax=parallax), out / "scenes" / name, "png")
    write_text(file, _BENCHMARK)
    run(file, out, cores=cores, as_json=as_json)
