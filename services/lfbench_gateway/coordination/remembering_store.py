"""A memory in front of the store, so that surveying a batch again asks only about what may have changed."""

from contextlib import AbstractContextManager
from pathlib import Path

from cachetools import TTLCache

from lfbench.jobs.records import record_name
from lfbench.jobs.store import Store

_SECONDS = 300


class RememberingStore:
    """For the coordinator's thread alone. That thread does all the deleting, and hears of all the writing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._contents: TTLCache[str, bytes] = TTLCache(2**26, _SECONDS, getsizeof=len)
        self._present: TTLCache[str, None] = TTLCache(100_000, _SECONDS)
        self._absent: TTLCache[str, None] = TTLCache(100_000, _SECONDS)
        self._absent_scores: TTLCache[str, None] = TTLCache(100_000, _SECONDS)

    def job_finished(self, key: str, *, wrote_scores: bool) -> None:
        self._forget(record_name(key))
        if wrote_scores:
            self._absent_scores.clear()

    def exists(self, name: str) -> bool:
        if name not in self._present and self._store.exists(name):
            self._present[name] = None
        return name in self._present

    def read(self, name: str) -> bytes | None:
        absent = self._absent if name.startswith(record_name("")) else self._absent_scores
        if name in absent:
            return None
        content = self._contents.get(name) or self._store.read(name)
        if content is None:
            absent[name] = None
        elif name not in self._contents and len(content) < self._contents.maxsize:
            self._contents[name] = content
        return content

    def write(self, name: str, content: bytes) -> None:
        self._forget(name)
        self._store.write(name, content)

    def delete(self, name: str) -> None:
        self._forget(name)
        self._store.delete(name)

    def file(self, name: str) -> Path:
        return self._store.file(name)

    def scratch(self) -> AbstractContextManager[Path]:
        return self._store.scratch()

    def scratching_in(self, folder: Path) -> Store:
        return self._store.scratching_in(folder)

    def put_file(self, name: str, finished: Path) -> None:
        self._forget(name)
        self._store.put_file(name, finished)

    def _forget(self, name: str) -> None:
        for memory in (self._contents, self._present, self._absent, self._absent_scores):
            memory.pop(name, None)
