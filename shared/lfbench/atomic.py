"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex


def move_into_place(finished: Path, destination: Path) -> None:
    """Flush `finished` to the disk, then give it the name `destination` on the same file system."""
    with finished.open("rb+") as file:
        os.fsync(file.fileno())
    finished.replace(destination)


@contextmanager
def replacing(destination: Path) -> Iterator[Path]:
    """Yield a hidden path beside `destination`, which takes its place only if the block succeeds."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    partial = destination.with_name(f".{token_hex(8)}.partial")
    try:
        yield partial
        move_into_place(partial, destination)
    finally:
        partial.unlink(missing_ok=True)


def write_text(destination: Path, text: str) -> None:
    """Write `text` as UTF-8, with its line ends as they are."""
    with replacing(destination) as partial:
        partial.write_bytes(text.encode())
