"""A bounded folder of files fetched from the bucket. They are named by content, so none is ever stale."""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lfbench.atomic import move_into_place

_IN_USE_SECONDS = 5
"""A file that was just asked for is about to be opened. Once it is open, removing it does no harm."""

_ABANDONED_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class FileCache:
    """Several processes may share one."""

    root: Path
    limit_bytes: int

    @property
    def scratch(self) -> Path:
        folder = self.root / "scratch"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def get(self, name: str) -> Path | None:
        try:
            os.utime(self._path(name))
        except FileNotFoundError:
            return None
        return self._path(name)

    def add(self, name: str, finished: Path) -> Path:
        """Move a file in from the scratch folder, and drop the least recently used to make room."""
        path = self._path(name)
        path.parent.mkdir(exist_ok=True)
        os.utime(finished)
        move_into_place(finished, path)
        self._trim()
        return path

    def drop(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    def clear_abandoned(self) -> None:
        """Remove what processes that were killed long ago left in the scratch folder."""
        for folder in self.scratch.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(folder, ignore_errors=True)

    def _path(self, name: str) -> Path:
        return self.root / "files" / name.replace("/", "-")

    def _trim(self) -> None:
        files = []
        for path in (self.root / "files").iterdir():
            with suppress(FileNotFoundError):
                stat = path.stat()
                files.append((stat.st_mtime, stat.st_size, path))
        excess = sum(size for _, size, _ in files) - self.limit_bytes
        for used, size, path in sorted(files):
            if excess <= 0 or time.time() - used < _IN_USE_SECONDS:
                break
            path.unlink(missing_ok=True)
            excess -= size
