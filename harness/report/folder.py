"""The report folder, which may hold other tools' files too. limegate replaces only what it wrote itself."""

import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from harness.cache import keep_from_git, write_atomically, writing
from harness.errors import LimegateError, SettingsError
from harness.settings import Settings

SCHEMA = 1  # of verdict.json
VERDICT, SUMMARY, EXAMPLES = "verdict.json", "summary.md", "examples.jsonl"
PAGE, HISTORY, RESULTS = "report.html", "allure-history.jsonl", "allure-results"
FIRST_CHART = "verdict-0-attachment.png"  # among the results; it goes at the top of the page
_LIST = ".limegate"  # among the results; it names those that are ours

# Each of our files is known by how it begins.
_BEGINNINGS = {
    VERDICT: rb'\{\s*"schema": \d+,\s*"verdict": ',
    SUMMARY: rb"\s*## limegate: ",
    EXAMPLES: rb'\{"model": .*?, "recipe": .*?, "goal": |\Z',
    PAGE: rb'(?s).*<details id="limegate"',
    HISTORY: rb'.*?"name":\s*"limegate: |\Z',
}
_REASON = "The run did not finish."
_UNFINISHED = {
    VERDICT: json.dumps(
        {"schema": SCHEMA, "verdict": "incomplete", "reasons": [_REASON], "dataset": None, "models": []}
    ),
    SUMMARY: f"## limegate: incomplete\n\n- {_REASON}\n",
}


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.match(_BEGINNINGS[path.name], file.read(-1 if path.name == PAGE else 65_536)))


def _our_results(folder: Path) -> list[Path]:
    results = folder / RESULTS
    found = sorted(results.glob("*"))
    if (results / _LIST).is_file():
        listed = {_LIST, *(results / _LIST).read_text("utf-8").splitlines()}
        return [path for path in found if path.name in listed]
    # A folder from 0.1.0 has no list. That release began each run with an empty one, and wrote the verdict first.
    tests = [path.read_bytes() for path in found if path.name.endswith("-result.json")]
    of_the_gate = tests and all(b"robustness_tests" in test or b"limegate#verdict" in test for test in tests)
    written = [path for path in found if re.search(r"-(result|container|attachment)\.|^environment\.", path.name)]
    return written if of_the_gate and _is_ours(folder / VERDICT) else []


def require_room(folder: Path, names: Iterable[str] = _BEGINNINGS) -> None:
    """Raises if a file that limegate did not write stands where one of ours goes."""
    for path in (folder / name for name in names):
        if path.exists() and not _is_ours(path):
            raise _in_the_way(path)


def _in_the_way(path: Path) -> LimegateError:
    return LimegateError(f"{path} is in the way, and limegate did not write it. Name another --report-dir, or move it.")


def withdraw_verdict(folder: Path) -> None:
    """An earlier run's verdict must not pass for this one's, even if this one cannot start."""
    with writing(folder):
        ours = _our_results(folder)
        for name, content in _UNFINISHED.items():
            if _is_ours(folder / name):
                write_atomically(folder / name, content.encode())
        for path in (*ours, *filter(_is_ours, [folder / PAGE])):  # Allure would also show old results as retries
            path.unlink()


def claim(settings: Settings) -> None:
    """From now on the report folder says `incomplete`, in case the run never finishes."""
    withdraw_verdict(folder := settings.report_dir)
    if settings.replay and settings.replay.resolve() == (folder / EXAMPLES).resolve():
        raise SettingsError("This run would replace the file that it replays. Copy it, or use another --report-dir.")
    with writing(folder):
        require_room(folder)
        results = folder / RESULTS
        for path in [results] if results.is_file() else results.glob("[!.]*"):
            raise _in_the_way(path)
        if settings.hide_texts:  # else they stay until there are new ones, in case this run fails
            (folder / EXAMPLES).unlink(missing_ok=True)
    for name, content in _UNFINISHED.items():
        write_atomically(folder / name, content.encode())
    keep_from_git(folder, (f"/{name}" for name in (*_BEGINNINGS, RESULTS)))


def add_results(source: Path, results: Path) -> None:
    """Copies Allure's files, and keeps any of the same name that are there."""
    new = [path for path in sorted(source.iterdir()) if not (results / path.name).exists()]
    with writing(results):
        results.mkdir(parents=True, exist_ok=True)
        with (results / _LIST).open("a", encoding="utf-8") as listed:
            listed.writelines(f"{path.name}\n" for path in new)
        for path in new:
            shutil.copyfile(path, results / path.name)
