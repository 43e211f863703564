"""The table and the verdict at the end of a run. No text of the dataset appears here."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.gate.verdict import Run
from harness.report import table
from harness.report.escaping import visible
from harness.settings import DEFAULT_REPORT_DIR

_COLOURS = {"released": "green", "passed": "green", "blocked": "red", "failed": "red"}
MOST_REASONS = 5


def _coloured(word: str) -> Text:
    return Text(word, style=_COLOURS.get(word, "yellow"))


def show(run: Run, console: Console) -> None:
    for model in run.settings.model:
        title = Text(f"\n{visible(model)} on {visible(run.dataset.name)}: ", style="bold")
        console.print(title + _coloured(run.verdict(model)), soft_wrap=True)
        console.print(Text(visible(table.headline(run, model))), soft_wrap=True)
        for header, rows in table.tables(run, model):
            grid = Table(*header, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
            for column in grid.columns[1:-1]:
                column.justify, column.no_wrap = "right", True
            for *cells, status in rows:
                grid.add_row(*(Text(visible(cell)) for cell in cells), _coloured(status))
            console.print(grid, end="\n\n")
        for line in table.remarks(run, model):
            console.print(Text(visible(line)), soft_wrap=True)
    console.print()
    for note in run.notes:
        console.print(Text(f"Note: {visible(note)}", style="yellow"), soft_wrap=True)
    verdict, reasons = run.verdict(), run.reasons
    console.print(Text("Verdict: ", style="bold") + _coloured(verdict), style="bold")
    for reason in reasons[:MOST_REASONS]:
        console.print(Text(f"- {visible(reason)}"), soft_wrap=True)
    if reasons[MOST_REASONS:]:
        console.print(f"- and {len(reasons) - MOST_REASONS} more, in summary.md.")
    folder = run.settings.report_dir
    option = "" if folder == DEFAULT_REPORT_DIR else f" --report-dir {folder}"
    console.print(Text(f"Results are in {folder}. To read them: limegate report --open{option}"), soft_wrap=True)
