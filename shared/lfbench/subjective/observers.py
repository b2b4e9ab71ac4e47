"""Who is who, when labs number their observers alike and only some tables name the lab."""

from collections.abc import Iterable, Sequence

from lfbench.errors import InputError


class Roster:
    def __init__(self, names_and_labs: Iterable[tuple[str, str]]) -> None:
        self._labs_by_name: dict[str, set[str]] = {}
        for name, lab in set(names_and_labs):
            if lab:
                self._labs_by_name.setdefault(name, set()).add(lab)

    @property
    def labs(self) -> dict[str, str]:
        """The lab of each observer who has one."""
        return {self._observer(name, lab): lab for name, labs in self._labs_by_name.items() for lab in labs}

    def identify(self, names: Sequence[str], labs: Sequence[str]) -> list[str]:
        """A name that several labs use becomes `lab/name`."""
        return list(map(self._observer, names, labs))

    def _observer(self, name: str, lab: str) -> str:
        labs = self._labs_by_name.get(name, ())
        if len(labs) < 2:
            return name
        if not lab:
            raise InputError(f"the labs {', '.join(sorted(labs))} each have an observer {name!r}; give every row's lab")
        return f"{lab}/{name}"
