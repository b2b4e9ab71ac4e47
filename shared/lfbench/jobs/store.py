"""The store, which is the truth about what is finished. docs/architecture.md lists what lies in it."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from lfbench.atomic import move_into_place
from lfbench.errors import InputError

FORMAT = b"lfbench store 1\n"

Model = TypeVar("Model", bound=BaseModel)


class Store(Protocol):
    """Objects by name. An object appears whole or not at all."""

    def exists(self, name: str) -> bool: ...

    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, content: bytes) -> None: ...

    def delete(self, name: str) -> None:
        """It is no fault if the object is not there."""

    def file(self, name: str) -> Path:
        """The object as a local file, to be read and left as it is."""

    def scratch(self) -> AbstractContextManager[Path]:
        """A temporary folder in which to make files for `put_file`."""

    def scratching_in(self, folder: Path) -> "Store":
        """The same store with its scratch folders inside `folder`, which lies in one of this one's."""

    def put_file(self, name: str, finished: Path) -> None:
        """Move a file from a scratch folder into the store."""


def load(store: Store, name: str, model: type[Model]) -> Model | None:
    """The object `name`. One that is damaged counts as missing, so that it is made again."""
    content = store.read(name)
    try:
        return None if content is None else model.model_validate_json(content)
    except ValidationError:
        return None


def save(store: Store, name: str, value: BaseModel) -> None:
    store.write(name, value.model_dump_json().encode())


@contextmanager
def temporary_folder(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@dataclass(frozen=True)
class FolderStore:
    root: Path
    scratch_root: Path | None = None

    def exists(self, name: str) -> bool:
        return self.file(name).is_file()

    def read(self, name: str) -> bytes | None:
        try:
            return self.file(name).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes) -> None:
        with self.scratch() as folder:
            (folder / "object").write_bytes(content)
            self.put_file(name, folder / "object")

    def delete(self, name: str) -> None:
        self.file(name).unlink(missing_ok=True)

    def file(self, name: str) -> Path:
        return self.root / name

    def scratch(self) -> AbstractContextManager[Path]:
        return temporary_folder(self.scratch_root or self.root / "scratch")

    def scratching_in(self, folder: Path) -> "FolderStore":
        return replace(self, scratch_root=folder)

    def put_file(self, name: str, finished: Path) -> None:
        self.file(name).parent.mkdir(parents=True, exist_ok=True)
        move_into_place(finished, self.file(name))

    @contextmanager
    def held(self) -> Iterator[None]:
        """Have the store alone, and clear away what killed jobs left half-written."""
        self.root.mkdir(parents=True, exist_ok=True)
        if self.read("format") != FORMAT and any(entry.name not in ("lock", "format") for entry in self.root.iterdir()):
            raise InputError(f"{self.root}: not a store that this version of lfbench wrote; name another folder")
        lock = FileLock(self.root / "lock")
        try:
            lock.acquire(timeout=1)
        except Timeout as error:
            raise InputError(f"{self.root}: another lfbench is using it; wait, or name another folder") from error
        try:
            if self.read("format") != FORMAT:
                self.file("format").write_bytes(FORMAT)
            shutil.rmtree(self.root / "scratch", ignore_errors=True)
            yield
        finally:
            shutil.rmtree(self.root / "scratch", ignore_errors=True)
            lock.release()
