"""Votes on different stimuli that would pass for votes on one, because a column of their name went unused."""

import re
from collections.abc import Sequence

from lfbench.analysis.table import column_key
from lfbench.errors import InputError
from lfbench.subjective.options import Role
from lfbench.subjective.vote_table import VoteTable

_SCENE = re.compile(r"(?<![a-z])(src|source|scene|content|sequence)(?![a-z])")
_SETTING = re.compile(
    r"(?<![a-z])(qp|crf|lambda|bpp|(bit)?rate|kbps|level|codec|method|distortion|family|resolution|hrc|condition)"
    rf"(?![a-z])|{_SCENE.pattern}"
)
_IDENTITY: tuple[Role, ...] = ("lab", "observer", "scene", "stimulus")
_MOST_AGAINST_ITSELF = 0.1


def check_ratings(votes: VoteTable, unused: Sequence[str]) -> None:
    """An observer's further ratings of a name are repeats, unless a setting tells them apart."""
    rows = list(zip(*map(votes.cells, _IDENTITY), strict=True))
    for column in _settings(unused) if "stimulus" in votes.roles else ():
        first: dict[tuple[str, ...], int] = {}
        cells = votes.table.cells[column]
        for row, identity in enumerate(rows):
            if cells[earlier := first.setdefault(identity, row)] != cells[row]:
                raise InputError(
                    f"lines {votes.table.lines[earlier]} and {votes.table.lines[row]} would be repeated ratings of "
                    f"{identity[-1]!r:.60}, but differ in {column!r}; give --column "
                    f"stimulus={'+'.join(votes.roles['stimulus'])}+{column} or --column scene={column}, or rename it"
                )


def check_pairs(votes: VoteTable, unused: Sequence[str]) -> None:
    """A few pairs of a stimulus with itself are controls. Many, beside unused settings, are levels of one type."""
    for column in () if "scene" in votes.roles else unused:
        if _SCENE.search(column_key(column)) and len(set(votes.table.cells[column])) > 1:
            raise InputError(
                f"{column!r} is not used, so all would be one scene; give --column scene={column}, or rename it"
            )
    alike = sum(a == b for a, b in zip(votes.names("a"), votes.names("b"), strict=True))
    if len(settings := _settings(unused)) > 1 and alike > _MOST_AGAINST_ITSELF * len(votes.table.lines):
        raise InputError(
            f"{alike:,} votes set a name against itself, and {', '.join(settings):.200} are not used; join those that "
            f"belong to the names, as in --column a={'+'.join(votes.roles['a'])}+{settings[0]}, or rename them"
        )


def _settings(columns: Sequence[str]) -> list[str]:
    return [column for column in columns if _SETTING.search(column_key(column))]
