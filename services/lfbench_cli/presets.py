"""`lfbench presets`."""

from typing import Annotated

import typer

from lfbench_cli.parameters import AsJson
from lfbench_cli.printing import print_json


def presets(
    name: Annotated[str | None, typer.Argument(help="Print only this one.")] = None, as_json: AsJson = False
) -> None:
    """Print the experiments that a benchmark file or a protocol can name under `preset`."""
    from lfbench.jobs.presets import PRESETS, preset_path
    from lfbench.jobs.yaml_file import parse_yaml

    paths = [preset_path(name)] if name else PRESETS.values()
    if as_json:
        print_json({path.stem: parse_yaml(path.read_bytes()) for path in paths})
    else:
        typer.echo("\n".join(f"# preset: {path.stem}\n{path.read_text()}" for path in paths), nl=False)
