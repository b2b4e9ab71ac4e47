"""One table of votes: which column plays which role, and which rows are ratings or pair votes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lfbench.analysis.rd_table import ONLY_SCENE, USUAL_NAMES
from lfbench.analysis.table import Table, as_number, column_key, is_missing, is_number
from lfbench.analysis.table_reader import read_table
from lfbench.errors import InputError, about
from lfbench.subjective.options import Role, ScaleOptions

ROLE_NAMES: dict[Role, tuple[str, ...]] = {
    "observer": ("observer", "observer_id", "subject", "subject_id", "participant", "rater"),
    "stimulus": ("stimulus", "stimulus_id", "pvs", "condition", "hrc"),
    "scene": (*USUAL_NAMES["scene"], "source", "src"),
    "rating": ("rating", "score", "vote"),
    "a": ("a",),
    "b": ("b",),
    "winner": ("winner",),
    "lab": ("lab", "laboratory", "cohort"),
    "trial": ("trial",),
    "kind": ("kind",),
}
"""Of two in one table, the earlier wins."""

_KINDS = ("test", "repeat", "training")


@dataclass(frozen=True)
class VoteTable:
    path: Path
    table: Table
    roles: dict[Role, list[str]]
    """The columns of each role that the table has; several are joined into one name."""

    def column(self, role: Role) -> str:
        if role not in self.roles:
            columns = ", ".join(self.table.columns)
            pairs = ", or give pair votes their a, b and winner" if role == "rating" else ""
            joined = " (NAME+NAME joins two)" if role in ("a", "b", "stimulus") else ""
            raise InputError(f"no {role} column among {columns:.300}; name it with --column {role}=NAME{joined}{pairs}")
        return self.roles[role][0]

    def names(self, role: Role) -> Sequence[str]:
        """Every row's name in a role, none of them empty."""
        if role == "scene" and role not in self.roles:
            return [ONLY_SCENE] * len(self.table.lines)
        first = self.table.names(self.column(role))
        return self.cells(role) if len(self.roles[role]) > 1 else first

    def cells(self, role: Role) -> Sequence[str]:
        """Empty where the table does not say."""
        columns = [self.table.texts(column) for column in self.roles.get(role, ())] or [[""] * len(self.table.lines)]
        return columns[0] if len(columns) == 1 else ["_".join(filter(None, row)) for row in zip(*columns, strict=True)]

    def where(self, kept: Sequence[bool]) -> "VoteTable":
        return self if all(kept) else replace(self, table=self.table.only([i for i, keep in enumerate(kept) if keep]))

    def kinds(self) -> list[str]:
        kinds = [cell.lower() or "test" for cell in self.cells("kind")]
        for row, kind in enumerate(kinds):
            if kind not in _KINDS:
                raise self.table.fault(self.column("kind"), row, f"is not one of {', '.join(_KINDS)}; correct it")
        return kinds

    def trials(self) -> Sequence[float]:
        """What orders an observer's ratings: the trial numbers if every row has one, or else the rows."""
        cells = self.cells("trial")
        return list(map(as_number, cells)) if all(map(is_number, cells)) else self.table.lines

    def pair_rows(self) -> list[bool]:
        """Which rows are pair votes, as one table may hold both kinds."""
        if "winner" not in self.roles and not ({"a", "b"} <= self.roles.keys() and "stimulus" not in self.roles):
            return [False] * len(self.table.lines)
        if "rating" not in self.roles:
            return [True] * len(self.table.lines)
        return [not is_missing(a) or not is_missing(b) for a, b in zip(self.cells("a"), self.cells("b"), strict=True)]


def read_vote_table(path: Path, options: ScaleOptions) -> VoteTable:
    given = [part for name in options.columns.values() for part in (name, *name.split("+"))]
    table = read_table(path, [*given, *sum(ROLE_NAMES.values(), ())], has_header=options.header)
    with about(path):
        return VoteTable(path, table, _roles(table, options))


def _roles(table: Table, options: ScaleOptions) -> dict[Role, list[str]]:
    """A mapping holds for the tables that have its columns, so that ratings and pairs can be given together."""
    columns = {column_key(column): column for column in table.columns}
    roles: dict[Role, list[str]] = {}
    for role, name in options.columns.items():
        keys = [column_key(name)] if column_key(name) in columns else list(map(column_key, name.split("+")))
        if columns.keys() >= set(keys):
            roles[role] = [columns[key] for key in keys]
    taken = {column for found in roles.values() for column in found}
    for role, usual in ROLE_NAMES.items():
        if role not in roles and (found := table.find(usual, taken, units=True)):
            roles[role] = [found]
    return roles
