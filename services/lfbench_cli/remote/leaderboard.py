"""`lfbench leaderboard` and `lfbench publish`."""

from typing import TYPE_CHECKING, Annotated

import typer

from lfbench_cli.parameters import AsJson
from lfbench_cli.printing import print_table
from lfbench_cli.remote.connection import DEFAULT_URL, Url, connect
from lfbench_cli.remote.proponent import Id

if TYPE_CHECKING:
    from lfbench.api.leaderboard import Entry


def publish(
    submission_id: Id,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Make it private again.")] = False,
    url: Url = DEFAULT_URL,
) -> None:
    """Put a submission's BD-rates and times on the leaderboard."""
    with connect(url) as client:
        client.publish(submission_id, published=not withdraw)


def leaderboard(
    protocol: str,
    by_scene: Annotated[bool, typer.Option("--by-scene", help="Add a line for each scene.")] = False,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Print a protocol's published results, and your own."""
    with connect(url) as client:
        board = client.leaderboard(protocol)
    if as_json:
        typer.echo(board.model_dump_json(indent=2))
        return
    rows = [["rank", "owner", "condition", "scene", "note", *board.metrics, "encode s", "decode s"]]
    for entry in board.entries:
        rates = [_shown(row.bd_rate, "{:+.2f} %") for row in entry.averages]
        times = [_shown(seconds, "{:.2f}") for seconds in (entry.encode_seconds, entry.decode_seconds)]
        rows.append([str(entry.rank or ""), entry.owner, entry.condition, "average", _marks(entry), *rates, *times])
        for scene in dict.fromkeys(row.scene for row in entry.by_scene) if by_scene else ():
            rates = [_shown(row.bd_rate, "{:+.2f} %") for row in entry.by_scene if row.scene == scene]
            rows.append(["", "", "", scene, "", *rates, "", ""])
    typer.echo(f"BD-rate against {board.anchor} (negative is a saving)")
    print_table(rows, text_columns=5)


def _marks(entry: "Entry") -> str:
    holds = {"unverified": entry.verified, "incomplete": entry.complete, "private": entry.published}
    return ", ".join(mark for mark, is_fine in holds.items() if not is_fine)


def _shown(value: float | None, template: str) -> str:
    return "n/a" if value is None else template.format(value)
