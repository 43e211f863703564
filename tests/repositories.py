"""Runs pytest and limegate in a repository of their own, as a team would."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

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
        list(initialise(root, github=False))
        shutil.copy(toys.__file__, root)
        toys.posts().to_csv(root / "posts.csv", index=False)

    def write(self, name, text):
        with (self.root / name).open("a", encoding="utf-8") as file:
            file.write("\n" + text)

    def run(self, *command, **environment):
        done = subprocess.run(command, cwd=self.root, env=os.environ | environment, capture_output=True, text=True)
        return Finished(done.returncode, done.stdout + done.stderr, self.root / "reports")

    def pytest(self, *arguments, **environment):
        return self.run(sys.executable, "-m", "pytest", *arguments, **environment)

    def limegate(self, *arguments, **environment):
        return self.run(str(Path(sys.executable).with_name("limegate")), *arguments, **environment)

    def gate(self, toy, *arguments, **environment):
        return self.pytest("robustness_tests", "--model", f"py:toys:{toy}", *self.QUICK, *arguments, **environment)
