"""A finished run, as `evaluate` returns it."""

import json
from base64 import b64encode
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from harness.gate.estimate import Estimate
from harness.gate.record import Record, Verdict
from harness.report import evidence, files, table, terminal
from harness.report.templating import render


class Run:
    def __init__(self, record: Record, report_dir: Path | None = None) -> None:
        self._record, self.report_dir = record, report_dir

    @property
    def verdict(self) -> Verdict:
        """Equal to "released", "blocked" or "incomplete". With several models, the worst of theirs."""
        return self._record.verdict()

    @property
    def reasons(self) -> list[str]:
        """Why it is not released."""
        return self._record.reasons

    @cached_property
    def checks(self) -> pd.DataFrame:
        """A row for each model and check."""
        rows = []
        for ruling in self._record.rulings:
            estimate = ruling.estimate or Estimate()
            lower, upper = estimate.interval or (None, None)
            rows.append(
                {"model": ruling.model, "id": ruling.check, "title": ruling.title, "status": ruling.status.value}
                | {"value": estimate.value, "lower": lower, "upper": upper, "count": estimate.count}
                | {"threshold": ruling.threshold, "sentence": ruling.sentence}
            )
        return pd.DataFrame(rows)

    @cached_property
    def examples(self) -> pd.DataFrame:
        """What examples.jsonl holds."""
        return pd.DataFrame(files.example_lines(self._record), columns=files.Line._fields)

    def to_dict(self) -> dict[str, Any]:
        """What verdict.json holds."""
        return dict(json.loads(files.verdict_json(self._record)))

    def __bool__(self) -> bool:
        raise TypeError('A run is neither true nor false. Write: run.verdict == "released".')

    def __repr__(self) -> str:
        return terminal.shown(self._record, False, self.report_dir).strip()

    def _repr_html_(self) -> str:
        pictures = [(name, b64encode(png).decode()) for name, png in evidence.ar_charts(self._record)]
        values = {"record": self._record, "table": table, "most_reasons": terminal.MOST_REASONS}
        return render("notebook.html", charts=pictures, **values)
