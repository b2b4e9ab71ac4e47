"""Orders in which a grid of views becomes a sequence. docs/coding.md draws them."""

from collections.abc import Callable
from itertools import product

from lfbench.errors import unknown
from lfbench.lightfield.geometry import Index


def _raster(rows: int, columns: int) -> list[Index]:
    return list(product(range(rows), range(columns)))


def _serpentine(rows: int, columns: int) -> list[Index]:
    return [(row, columns - 1 - column if row % 2 else column) for row, column in _raster(rows, columns)]


def _zigzag(rows: int, columns: int) -> list[Index]:
    """JPEG's path: the anti-diagonals in turn, in alternating directions, starting to the right."""
    return sorted(_raster(rows, columns), key=lambda index: (sum(index), index[0] if sum(index) % 2 else index[1]))


def _diagonal(rows: int, columns: int) -> list[Index]:
    """The anti-diagonals in turn, each from bottom left to top right."""
    return sorted(_raster(rows, columns), key=lambda index: (sum(index), index[1]))


def _spiral(rows: int, columns: int) -> list[Index]:
    """Clockwise outwards from the central view, starting to the right and skipping what lies off the grid."""

    def place(index: Index) -> tuple[int, int]:
        down, right = index[0] - (rows - 1) // 2, index[1] - (columns - 1) // 2
        ring = max(abs(down), abs(right))
        # A ring starts just below its top right corner, and ends on that corner.
        return ring, (2 * ring + down - right if down + right > 0 else 6 * ring - down + right)

    return sorted(_raster(rows, columns), key=place)


_ORDERS: dict[str, Callable[[int, int], list[Index]]] = {
    "raster": _raster,
    "serpentine": _serpentine,
    "zigzag": _zigzag,
    "diagonal": _diagonal,
    "spiral": _spiral,
}
_ALIASES = {"snake": "serpentine", "zig-zag": "zigzag"}
SCANS = tuple(_ORDERS)


def scan_name(name: str) -> str:
    """The name under which results record the order that `name` or its alias means."""
    canonical = _ALIASES.get(name.lower(), name.lower())
    if canonical not in _ORDERS:
        raise unknown("scan order", name, [*_ORDERS, *_ALIASES])
    return canonical


def scan_order(name: str, rows: int, columns: int) -> list[Index]:
    """Every view of the grid once, in the named order."""
    return _ORDERS[scan_name(name)](rows, columns)
