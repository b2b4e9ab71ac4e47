"""Taking the central views of a field, or a window of each view."""

from lfbench.errors import InputError
from lfbench.lightfield.geometry import Geometry, Index
from lfbench.lightfield.views import LazyViews, select


def crop(source: LazyViews, central: Index | None, window: tuple[int, ...] | None) -> tuple[LazyViews, list[str]]:
    """The part that the options `views` and `window` ask for, and sentences that say which it is."""
    if central is None and window is None:
        return source, []
    whole, findings = source.geometry, []
    rows, columns = _central(whole, central or (whole.rows, whole.columns))
    width, height, x, y = _placed(whole, window or (whole.width, whole.height))
    if central:
        findings.append(
            f"Of {whole.rows}x{whole.columns} views, rows {rows[0]} to {rows[-1]} "
            f"and columns {columns[0]} to {columns[-1]} are kept, counting from 0."
        )
    if window:
        findings.append(f"Of {whole.width}x{whole.height} pixels, the window {width}x{height}+{x}+{y} is kept.")
    return select(source, rows, columns, (slice(y, y + height), slice(x, x + width))), findings


def _central(whole: Geometry, grid: Index) -> tuple[range, range]:
    rows, columns = grid
    if rows > whole.rows or columns > whole.columns:
        raise InputError(f"views is {rows}x{columns}, but the grid is only {whole.rows}x{whole.columns}; ask for fewer")
    top, left = (whole.rows - rows) // 2, (whole.columns - columns) // 2
    return range(top, top + rows), range(left, left + columns)


def _placed(whole: Geometry, window: tuple[int, ...]) -> tuple[int, int, int, int]:
    width, height = window[:2]
    x, y = window[2:] or (max(whole.width - width, 0) // 2, max(whole.height - height, 0) // 2)
    if x + width > whole.width or y + height > whole.height:
        raise InputError(
            f"the window {width}x{height}+{x}+{y} reaches outside views of {whole.width}x{whole.height}; "
            "make it smaller or move it"
        )
    return width, height, x, y
