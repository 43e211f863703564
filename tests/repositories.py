"""Runs pytest and limegate in a repository of their own, as a team would."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import toys

from harness.scaffold import initialise


@dataclass
class Finished:
    code: int
    output: str
    folder: Path

    @property
    def verdict(self):
        return json.loads((self.folder / "verdict.json").read_text())

    @property
    def model(self):
        return self.verdict["models"][0]

    @property
    def reasons(self):
        return "\n".join(self.verdict["reasons"])

    @property
    def examples(self):
        return [json.loads(line) for line in (self.folder / "examples.jsonl").read_text().splitlines()]

    @property
    def summary(self):
        return (self.folder / "summary.md").read_text()

    @property
    def everything(self):
        """All that the run printed or wrote."""
        files = [path for path in self.folder.rglob("*") if path.is_file()]
        return self.output + "".join(path.read_text(errors="ignore") for path in files)

    def check(self, title):
        return next(check for check in self.model["checks"] if title in check["title"])


class Repository:
    """A team's repository after `limegate init`, with the toy models and their data."""

    # These recipes need no language model, so a run takes seconds.
    QUICK = ("--dataset", "posts.csv", "--recipe", "leetspeak")

    def __init__(self, root):
        self.root = root
        if not (root / "pyproject.toml").exists():
            list(initialise(root, github=False))
            shutil.copy(toys.__file__, root)
            toys.posts().to_csv(root / "posts.csv", index=False)

    def write(self, name, text):
        with (self.root / name).open("a", encoding="utf-8") as file:
            file.write("\n" + text)

    def run(self, *command, **environment):
        done = subprocess.run(command, cwd=self.root, env=os.environ | environment, capture_output=True, text=True)
        return Finished(done.returncode, done.stdout + done.stderr, self.root / "reports")

    def queries_logged(self):
        """By the toys that count, since this was last asked."""
        log = self.root / "queries.log"
        count = sum(map(int, log.read_text().split()))
        log.unlink()
        return count

    def posts(self, harmful, benign, **columns):
        """Replaces the data."""
        labels = [True] * len(harmful) + [False] * len(benign)
        pd.DataFrame({"text": [*harmful, *benign], "label": labels} | columns).to_csv(
            self.root / "posts.csv", index=False
        )

    def pytest(self, *arguments, **environment):
        return self.run(sys.executable, "-m", "pytest", *arguments, **environment)

    def limegate(self, *arguments, **environment):
        return self.run(str(Path(sys.executable).with_name("limegate")), *arguments, **environment)

    def gate(self, toy, *arguments, **environment):
        usual = self.QUICK[2:] if "--dataset" in arguments else self.QUICK
        return self.pytest("robustness_tests", "--model", f"py:toys:{toy}", *usual, *arguments, **environment)
