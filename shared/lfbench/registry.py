"""Light descriptions of codecs, synthesisers and metrics, which list without importing their code."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import EntryPoint, entry_points, version
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any, Self, TypeVar

from lfbench.errors import InputError, about, unknown
from lfbench.networks.weights import EXTRA, Weights, fingerprint, locate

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
    """Distributions of the base install whose version can alter results. A gateway, which plans jobs, has no others."""
    learned: tuple[str, ...] = ()
    """The modules that it needs from the extra `learned`."""
    weights: tuple[Weights, ...] = ()

    @property
    def installed(self) -> bool:
        return all(map(find_spec, self.learned))

    def require_ready(self) -> None:
        """Refuse, before any work starts, what this machine lacks the libraries or the weights for."""
        if not self.installed:
            raise InputError(f"{self.id} needs {EXTRA}")
        with about(self.id):
            for weights in self.weights:
                locate(weights)

    def with_settings(self, settings: str) -> Self:
        """The spec that the id `ID:settings` names."""
        raise InputError(f"{self.id} takes no settings; remove ':{settings}'")

    def load(self) -> Any:
        self.require_ready()
        return resolve_name(self.target)

    @property
    def variant(self) -> str:
        """What results quote, and job keys hash, to tell this implementation from any other."""
        libraries = [f"{name}/{library_version(name)}" for name in self.libraries]
        checkpoints = [f"{weights.id}/{fingerprint(weights)}" for weights in self.weights]
        return " ".join([f"{self.id}/{self.version}", *libraries, *checkpoints])

    def require_variant(self, planned: str) -> None:
        """Refuse a job that was planned with other code, since its result would be stored under a false key."""
        if planned != self.variant:
            raise InputError(
                f"the job asks for {planned} but this worker has {self.variant}; install the same versions and weights"
            )


Entry = TypeVar("Entry", bound=Spec)


class Registry(Mapping[str, Entry]):
    """Specs by id: lfbench's own, and those that installed distributions name in the entry point `group`.

    An unknown id is an InputError that lists the known ones.
    """

    def __init__(self, kind: str, *specs: Entry, group: str) -> None:
        self.kind = kind
        self._group = group
        self._own = {spec.id: spec for spec in specs}
        self._spec_type = type(specs[0])

    def __getitem__(self, name: str) -> Entry:
        if name not in self:
            plain, _, settings = name.partition(":")
            if plain in self:
                return self[plain].with_settings(settings)
            raise unknown(self.kind, name, self)
        return self._own.get(name) or self._load(self._offered[name])

    def __contains__(self, name: object) -> bool:
        return name in self._own or name in self._offered

    def __iter__(self) -> Iterator[str]:
        return iter([*self._own, *self._offered])

    def __len__(self) -> int:
        return len(self._own) + len(self._offered)

    @cached_property
    def _offered(self) -> dict[str, EntryPoint]:
        """None can take the place of one of lfbench's own, and none is imported until it is asked for."""
        return {point.name: point for point in entry_points(group=self._group) if point.name not in self._own}

    def _load(self, point: EntryPoint) -> Entry:
        subject = f"the {self.kind} {point.name!r}, which the entry point {point.value} offers,"
        try:
            spec = point.load()
        except Exception as error:
            raise InputError(f"{subject} cannot be loaded ({error!r}); install it again") from error
        if not isinstance(spec, self._spec_type) or spec.id != point.name:
            raise InputError(f"{subject} must be a {self._spec_type.__name__} with that id")
        return spec
