"""Builds the single-file Allure report from a report folder. The verdict never depends on it."""

import json
import re
import shutil
import subprocess
import tempfile
from base64 import b64encode
from pathlib import Path
from typing import Any

from harness.cache import write_atomically
from harness.errors import LimegateError
from harness.report.folder import FIRST_CHART, HISTORY, PAGE, RESULTS, VERDICT, require_room
from harness.report.templating import render

ALLURE = "allure@3.18.0"
_ANALYTICS = re.compile(
    r"<script[^>]*googletagmanager[^>]*>\s*</script>|<script>\s*window\.dataLayer.*?</script>", re.S
)
# The browser itself keeps the page from reaching any host, whatever a later generator adds.
_OFFLINE = (
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'none'\">"
)
_CATEGORIES = [
    {"name": "Model too weak", "matchers": {"statuses": ["failed"]}},
    {"name": "Too little evidence", "matchers": {"statuses": ["broken"], "message": "^Undecided"}},
    {"name": "The gate could not run", "matchers": {"statuses": ["broken", "skipped", "unknown"]}},
]


def _generator() -> list[str]:
    if allure := shutil.which("allure"):
        found = subprocess.run([allure, "--version"], capture_output=True, text=True).stdout
        if found.startswith("3."):  # Allure 2 has no `awesome` report
            return [allure]
    if npx := shutil.which("npx"):
        return [npx, "--yes", ALLURE]
    raise LimegateError(
        f"The report needs Allure 3. Install Node.js 20 or later, whose npx fetches it, "
        f"or run `npm install -g {ALLURE}`. The verdict is in verdict.json and summary.md either way."
    )


def _settings(folder: Path, verdict: dict[str, Any], output: Path) -> dict[str, Any]:
    return {
        "name": f"limegate: {verdict['verdict']}",
        "output": str(output),
        "historyPath": str(folder / HISTORY),
        "categories": {"rules": _CATEGORIES},
        "plugins": {"awesome": {"options": {"singleFile": True, "groupBy": ["parentSuite", "suite"]}}},
    }


def build(folder: Path) -> Path:
    folder = folder.resolve()
    if not any((folder / RESULTS).glob("*-result.json")) or not (folder / VERDICT).is_file():
        raise LimegateError(f"{folder} has no results. Run `pytest robustness_tests --model NAME` first.")
    require_room(folder)
    verdict = json.loads((folder / VERDICT).read_bytes())
    with tempfile.TemporaryDirectory() as scratch:
        settings, output = Path(scratch, "allurerc.json"), Path(scratch, "report")
        settings.write_text(json.dumps(_settings(folder, verdict, output)))
        shutil.copytree(folder / RESULTS, Path(scratch, RESULTS))  # Allure reads its argument as a pattern
        command = [*_generator(), "generate", RESULTS, "--config", str(settings)]
        finished = subprocess.run(command, cwd=scratch, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        if finished.returncode or not (output / "index.html").is_file():
            raise LimegateError(f"Allure could not build the report:\n{finished.stderr or finished.stdout}")
        page = _ANALYTICS.sub("", (output / "index.html").read_text("utf-8"))
    # Allure has no place on its first screen for whole sentences or a chart.
    charts = [b64encode(path.read_bytes()).decode() for path in (folder / RESULTS).glob(FIRST_CHART)]
    banner = render("banner.html", verdict=verdict, charts=charts)
    page = page.replace("<head>", f"<head>{_OFFLINE}", 1).replace("<body>", f"<body>{banner}", 1)
    write_atomically(folder / PAGE, page.encode())
    return folder / PAGE
