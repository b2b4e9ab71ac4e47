"""Light descriptions of codecs, synthesisers and metrics, which list without importing their code."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from lfbench.errors import InputError, unknown

library_version = cache(version)


@dataclass(frozen=True, kw_only=True)
class Spec:
    id: str
    description: str
    target: str
    """The implementation, as `module:name`."""
    version: int
    """Raised by any change that alters results, which stops stored ones from being reused."""
    libraries: tuple[str, ...] = ()
    """Distributions whose version can alter results."""

    def load(self) -> Any:
        return resolve_name(self.target)

    @property
    def variant(self) -> str:
        """What results quote, and job keys hash, to tell this implementation from any other."""
        return " ".join([f"{self.id}/{self.version}", *(f"{name}/{library_version(name)}" for name in self.libraries)])

    def require_variant(self, planned: str) -> None:
        """Refuse a job that was planned with other code, since its result would be stored under a false key."""
        if planned != self.variant:
            raise InputError(
                f"the job asks for {planned} but this worker has {self.variant}; install the same versions"
            )


Entry = TypeVar("Entry", bound=Spec)


class Registry(dict[str, Entry], Generic[Entry]):
    """Specs by id. An unknown id is an InputError that lists the known ones."""

    def __init__(self, kind: str, *specs: Entry) -> None:
        super().__init__((spec.id, spec) for spec in specs)
        self.kind = kind

    def __missing__(self, name: str) -> Entry:
        raise unknown(self.kind, name, self)
