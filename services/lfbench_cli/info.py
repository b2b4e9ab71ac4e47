"""`lfbench info`."""

from dataclasses import asdict
from typing import Annotated

import typer

from lfbench_cli.parameters import AsJson, Reading, Source, with_read_options
from lfbench_cli.printing import print_json, with_progress

_VERIFIED_UNASKED = 2**29


@with_read_options
def info(
    path: Source,
    verify: Annotated[
        bool | None, typer.Option(help="Decode every view. The default does so for up to 500 million pixels.")
    ] = None,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Say what a light field's files hold, and why."""
    from lfbench.lightfield.reading import open_field
    from lfbench.lightfield.views import each_view

    field = open_field(path, **reading)
    geometry = field.geometry
    verified = geometry.pixels <= _VERIFIED_UNASKED if verify is None else verify
    if verified:
        for _ in with_progress(each_view(field), geometry.view_count, "Checking views"):
            pass
    if as_json:
        about = {"layout": field.layout, "confidence": field.has_confidence, "camera": field.camera}
        print_json({"path": str(path), **asdict(geometry), **about, "findings": field.findings, "verified": verified})
        return
    typer.echo(f"{path}: {geometry}{', with confidence' if field.has_confidence else ''}")
    if geometry.is_sparse:
        typer.echo(f"- Sparse: rows {list(geometry.row_positions)}, columns {list(geometry.column_positions)}.")
    for finding in field.findings:
        typer.echo(f"- {finding}")
    typer.echo("- Every view decodes." if verified else "- Only headers were checked; --verify decodes every view.")
