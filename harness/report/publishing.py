"""Fills the report folder at the end of a run."""

from pathlib import Path

from harness.gate.record import Record
from harness.report import allure_results, files
from harness.report.folder import RESULTS, add_results


def publish(record: Record, started: int, results: Path, also_to: str | None = None) -> None:
    """`results` has Allure's files for the checks. `also_to` is a folder of the user's that gets those too."""
    allure_results.write_verdict(record, started, results)
    add_results(results, record.settings.report_dir / RESULTS)
    if also_to:
        add_results(results, Path(also_to))
    files.write(record)
