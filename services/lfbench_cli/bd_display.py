"""BD rows as a table for the terminal."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from lfbench.analysis.bd_table import BdRow, bd_averages, by_comparison


def print_bd(rows: Sequence[BdRow], anchor: str) -> None:
    """Print the rows of each scene, their averages where there are several scenes, and numbered notes."""
    if not rows:
        return
    console = Console()

    def plain(text: str) -> Text:
        """Text that rich does not take for markup, and that the terminal can encode."""
        return Text(text.encode(console.encoding, "backslashreplace").decode(console.encoding))

    table = _empty_table()
    notes: dict[str, int] = {}
    for group in by_comparison(rows):
        averages = bd_averages(group) if len(group) > 1 else []
        for row in (*group, *averages):
            mark = f"[{notes.setdefault(row.note, len(notes) + 1)}]" if row.note else ""
            labels = (row.condition, row.metric) if row is group[0] else ("", "")
            cells = (*labels, row.scene, _signed(row.bd_rate, "{:+.2f} %"), _signed(row.bd_quality, "{:+#.4g}"), mark)
            table.add_row(*map(plain, cells), style="bold" if row in averages else None)
    console.print(plain(f"Against {anchor} (a negative BD-rate is a saving)"), soft_wrap=True)
    console.print(table)
    for note, number in notes.items():
        console.print(plain(f"[{number}] {note}"), soft_wrap=True)


def _empty_table() -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("Condition", "Metric", "Scene"):
        table.add_column(heading, overflow="fold")
    for heading in ("BD-rate", "BD-quality", "Note"):
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _signed(value: float | None, template: str) -> str:
    return "n/a" if value is None else template.format(value)
