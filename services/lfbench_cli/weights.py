"""`lfbench weights`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lfbench.errors import InputError, unknown
from lfbench_cli.parameters import AsJson
from lfbench_cli.printing import print_json, print_table

if TYPE_CHECKING:
    from lfbench.networks.weights import Weights


def weights(
    names: Annotated[
        list[str] | None, typer.Argument(help="Metrics, synthesis methods or weights; all of them if left out.")
    ] = None,
    folder: Annotated[Path | None, typer.Option(help="Instead of LFBENCH_WEIGHTS or ~/.lfbench/weights.")] = None,
    only_list: Annotated[bool, typer.Option("--list", help="Say where each file is, and fetch nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Fetch the networks' weights into a folder, which can then be copied to machines that have no internet."""
    from lfbench.networks.weights import weights_folder

    folder = folder or weights_folder()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file; give a folder for the weights")
    entries: list[dict[str, Any]] = []
    for one, used_by in _chosen(names or []).items():
        # A file that users must get from its authors themselves is a fault only when it is asked for by name.
        fetching = not only_list and bool(names or one.wheel or one.hub or one.url)
        described = {"id": one.id, "used_by": used_by, "file": one.file, "sha256": one.sha256, "origin": one.origin}
        entries.append(described | _outcome(one, folder, fetching=fetching))
    if as_json:
        print_json(entries)
    else:
        rows = [
            (
                entry["id"],
                ", ".join(entry["used_by"]),
                entry["path"] or "missing: {file}, from {origin}".format(**entry),
            )
            for entry in entries
        ]
        print_table([("Weights", "Used by", "File"), *rows], text_columns=3)
    if faults := [entry["error"] for entry in entries if entry["error"]]:
        raise InputError("\n".join(faults))


def _chosen(names: list[str]) -> "dict[Weights, list[str]]":
    """The weights that the names ask for, each with all the methods that use it."""
    from lfbench.metrics.registry import METRICS
    from lfbench.synthesis.registry import SYNTHESISERS

    specs = [*METRICS.values(), *SYNTHESISERS.values()]
    users = {one: [user.id for user in specs if one in user.weights] for spec in specs for one in spec.weights}
    known = dict.fromkeys([*(spec.id for spec in specs), *(one.id for one in users)])
    for name in names:
        if name.lower() not in known:
            raise unknown("method or weights", name, known)
    asked = {name.lower() for name in names} or set(known)
    return {one: used_by for one, used_by in users.items() if asked & {one.id, *used_by}}


def _outcome(one: "Weights", folder: Path, *, fetching: bool) -> dict[str, str | None]:
    """A fault comes back as a value, so that it does not keep the other files from being fetched."""
    from lfbench.networks.fetching import fetch
    from lfbench.networks.weights import check_hash, on_this_machine

    try:
        if fetching:
            typer.echo(f"Fetching {one.id}", err=True)
            fetch(one, folder)
        if path := folder / one.file if (folder / one.file).is_file() else on_this_machine(one):
            check_hash(one, path)
    except InputError as error:
        return {"path": None, "error": str(error)}
    return {"path": str(path) if path else None, "error": None}
