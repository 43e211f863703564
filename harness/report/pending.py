"""What the report folder says from the moment that a run starts, in case it never finishes."""

import json
import shutil
from pathlib import Path

from harness.cache import write_atomically

SCHEMA = 1  # of verdict.json
RESULTS = "allure-results"
FIRST_CHART = "verdict-0-attachment.png"  # among the results; it goes at the top of the page
PAGE = "report.html"


def withdraw_verdict(folder: Path) -> None:
    """An earlier run's verdict must not pass for this one's."""
    reason = "The run did not finish."
    verdict = {"schema": SCHEMA, "verdict": "incomplete", "reasons": [reason], "dataset": None, "models": []}
    shutil.rmtree(folder / RESULTS, ignore_errors=True)  # Allure would also show these as retries
    (folder / PAGE).unlink(missing_ok=True)
    write_atomically(folder / "verdict.json", (json.dumps(verdict) + "\n").encode())
    write_atomically(folder / "summary.md", f"## limegate: incomplete\n\n- {reason}\n".encode())
