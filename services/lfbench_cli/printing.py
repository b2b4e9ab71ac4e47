"""Results go to standard output, and progress to standard error."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import typer

Item = TypeVar("Item")


def print_json(result: object) -> None:
    typer.echo(json.dumps(result, indent=2, allow_nan=False))


def printable(line: str) -> str:
    """Without the control characters by which a program's output could command the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in line)


def print_table(rows: Sequence[Sequence[str]], text_columns: int) -> None:
    """The first `text_columns` are aligned left, and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.ljust(widths[i]) if i < text_columns else cell.rjust(widths[i]) for i, cell in enumerate(row))
        typer.echo("  ".join(cells).rstrip())


def with_progress(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    """`items`, behind a bar if standard error is a terminal."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    console = Console(stderr=True)
    if console.is_terminal:
        items = track(items, escape(description), total, console=console, transient=True)
    yield from items
