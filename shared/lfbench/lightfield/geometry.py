"""The shape of a light field, and the limits on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

from lfbench.errors import InputError

MAX_VIEWS = 2**16
MAX_SIDE = 2**15
MAX_VIEW_PIXELS = 2**28
MAX_PIXELS = 2**38

Index = tuple[int, int]
"""A view's (row, column)."""


@dataclass(frozen=True)
class Geometry:
    """All that can be said of a light field without its samples. Making one checks the size limits."""

    rows: int
    columns: int
    height: int
    width: int
    bit_depth: int
    row_positions: tuple[int, ...] = ()
    """Where each row lies on the full grid; 0, 1, 2 and so on unless given."""
    column_positions: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        self._check_size()
        if not 8 <= self.bit_depth <= 16:
            raise InputError(f"the bit depth is {self.bit_depth}; it must be from 8 to 16")
        for name, count in (("row_positions", self.rows), ("column_positions", self.columns)):
            positions = tuple(int(position) for position in getattr(self, name)) or tuple(range(count))
            if len(positions) != count or positions[0] < 0 or any(a >= b for a, b in pairwise(positions)):
                raise InputError(f"{name} must be {count} rising whole numbers from 0 up, not {list(positions)}")
            object.__setattr__(self, name, positions)

    def _check_size(self) -> None:
        size = f"{self.rows}x{self.columns} views of {self.width}x{self.height}"
        if min(self.rows, self.columns, self.height, self.width) < 1:
            raise InputError(f"{size} hold no pixels")
        for amount, limit, unit in (
            (self.view_count, MAX_VIEWS, "views"),
            (max(self.height, self.width), MAX_SIDE, "pixels a side"),
            (self.height * self.width, MAX_VIEW_PIXELS, "pixels a view"),
            (self.pixels, MAX_PIXELS, "pixels in all"),
        ):
            if amount > limit:
                raise InputError(f"{size} is past the limit of {limit:,} {unit}")

    def __str__(self) -> str:
        return f"{self.rows}x{self.columns} views of {self.width}x{self.height}, {self.bit_depth} bits"

    @property
    def shape(self) -> tuple[int, int, int, int]:
        return self.rows, self.columns, self.height, self.width

    @property
    def view_count(self) -> int:
        return self.rows * self.columns

    @property
    def pixels(self) -> int:
        return self.view_count * self.height * self.width

    @property
    def peak(self) -> int:
        return (1 << self.bit_depth) - 1

    @property
    def sample_type(self) -> str:
        """The numpy dtype of the views."""
        return "uint8" if self.bit_depth == 8 else "uint16"

    @property
    def full_grid(self) -> Index:
        """The rows and columns of the dense grid that the positions span."""
        return (
            self.row_positions[-1] - self.row_positions[0] + 1,
            self.column_positions[-1] - self.column_positions[0] + 1,
        )

    @property
    def is_sparse(self) -> bool:
        return self.full_grid != (self.rows, self.columns)

    def indices(self) -> list[Index]:
        """Every view, row by row."""
        return list(product(range(self.rows), range(self.columns)))

    def as_dense(self) -> "Geometry":
        """With its own views taken for the full grid."""
        return replace(self, row_positions=(), column_positions=())

    def keeping(self, rows: Sequence[int], columns: Sequence[int]) -> "Geometry":
        """Of the given rows and columns alone. Positions count from the first that is kept."""
        return replace(
            self,
            rows=len(rows),
            columns=len(columns),
            row_positions=tuple(self.row_positions[row] - self.row_positions[rows[0]] for row in rows),
            column_positions=tuple(self.column_positions[col] - self.column_positions[columns[0]] for col in columns),
        )


def kept_indices(count: int, step: int) -> tuple[int, ...]:
    """Every `step`-th of `count` rows or columns, and the last one also where the step does not divide."""
    if step < 1:
        raise InputError(f"the step is {step}; it must be 1 or more")
    return (*range(0, count - 1, step), count - 1)


def subsampled(geometry: Geometry, step: int) -> Geometry:
    """The geometry of every `step`-th row and column, and the borders."""
    return geometry.keeping(kept_indices(geometry.rows, step), kept_indices(geometry.columns, step))
