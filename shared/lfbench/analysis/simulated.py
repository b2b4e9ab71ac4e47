"""The mark that simulated votes carry from table to table."""

from lfbench.analysis.table import Table

SIMULATED_COLUMN, SIMULATED = "votes", "simulated"
SIMULATED_NOTICE = "The votes are simulated and prove nothing about the metrics or codecs."


def is_simulated(table: Table) -> bool:
    """One marked row is enough."""
    column = table.find([SIMULATED_COLUMN])
    return column is not None and any(SIMULATED in cell.casefold() for cell in set(table.cells[column]))
