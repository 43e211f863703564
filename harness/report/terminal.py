"""The table and the verdict at the end of a run. No text of the dataset appears here."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.gate.record import Record
from harness.report import table
from harness.report.escaping import visible
from harness.settings import DEFAULT_REPORT_DIR

_COLOURS = {"released": "green", "passed": "green", "blocked": "red", "failed": "red"}
MOST_REASONS = 5


def _coloured(word: str) -> Text:
    return Text(word, style=_COLOURS.get(word, "yellow"))


def shown(record: Record, colours: bool, folder: Path | None) -> str:
    """`folder` has the run's files, if it wrote any."""
    console = Console(force_terminal=colours, force_jupyter=False, highlight=False, emoji=False, width=200)
    with console.capture() as captured:
        _show(record, console, folder)
    return captured.get()


def _show(record: Record, console: Console, folder: Path | None) -> None:
    for model in record.settings.model:
        title = Text(f"\n{visible(model)} on {visible(record.dataset.name)}: ", style="bold")
        console.print(title + _coloured(record.verdict(model)), soft_wrap=True)
        console.print(Text(visible(table.headline(record, model))), soft_wrap=True)
        for header, rows in table.tables(record, model):
            grid = Table(*header, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
            for column in grid.columns[1:-1]:
                column.justify, column.no_wrap = "right", True
            for *cells, status in rows:
                grid.add_row(*(Text(visible(cell)) for cell in cells), _coloured(status))
            console.print(grid, end="\n\n")
        for line in table.remarks(record, model):
            console.print(Text(visible(line)), soft_wrap=True)
    console.print()
    for note in record.notes:
        console.print(Text(f"Note: {visible(note)}", style="yellow"), soft_wrap=True)
    verdict, reasons = record.verdict(), record.reasons
    console.print(Text("Verdict: ", style="bold") + _coloured(verdict), style="bold")
    for reason in reasons[:MOST_REASONS]:
        console.print(Text(f"- {visible(reason)}"), soft_wrap=True)
    if reasons[MOST_REASONS:]:
        console.print(f"- and {len(reasons) - MOST_REASONS} more, in {'summary.md' if folder else '.reasons'}.")
    if folder:
        option = "" if folder == DEFAULT_REPORT_DIR else f" --report-dir {folder}"
        console.print(Text(f"Results are in {folder}. To read them: limegate report --open{option}"), soft_wrap=True)
