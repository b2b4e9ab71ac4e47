"""A worker's signs of life, as two files that it keeps touching. Importing this is quick, since probes run often."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Sign = Literal["alive", "ready"]
"""`ready`: it is waiting for messages or running jobs. `alive`: that, or an outage is to blame."""

FRESH_SECONDS = 30


@dataclass(frozen=True)
class Pulse:
    folder: Path | None

    def begin(self) -> None:
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
        self.withdraw("ready")

    def give(self, *signs: Sign) -> None:
        """A full disk shows as a sign that is missing."""
        if self.folder:
            with suppress(OSError):
                for sign in signs:
                    (self.folder / sign).touch()

    def withdraw(self, sign: Sign) -> None:
        if self.folder:
            (self.folder / sign).unlink(missing_ok=True)


def is_fresh(file: Path) -> bool:
    try:
        return time.time() - file.stat().st_mtime < FRESH_SECONDS
    except FileNotFoundError:
        return False
