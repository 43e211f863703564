"""`limegate init`: the few files that put the gate into a repository. Nothing is overwritten."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from harness.errors import SettingsError

_GATE = {"robustness_tests/conftest.py": "conftest.txt", "robustness_tests/test_limegate.py": "test_limegate.txt"}
_WORKFLOW = {".github/workflows/limegate.yml": "workflow.yml"}


def _template(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def initialise(root: Path, github: bool) -> Iterator[str]:
    """Adds what is missing, and says what it did with each file."""
    project = root / "pyproject.toml"
    existing = project.read_text("utf-8-sig") if project.exists() else ""
    addition = ("\n" if existing else "") + _template("policy.toml")
    try:
        has_policy = "limegate" in tomllib.loads(existing).get("tool", {})
        tomllib.loads(existing + ("" if has_policy else addition))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"A policy cannot be added to {project}: {error}") from None
    if not has_policy:
        with project.open("a", encoding="utf-8") as file:
            file.write(addition)
    yield "Kept the policy in pyproject.toml." if has_policy else "Added the policy to pyproject.toml."
    for name, template in (_GATE | _WORKFLOW if github else _GATE).items():
        path = root / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(_template(template), "utf-8")
            yield f"Added {name}."
        elif path.suffix == ".py" and "harness." not in path.read_text("utf-8"):
            yield f"Kept {name}. For the gate to run, add this to it:\n\n{_template(template)}"
        else:
            yield f"Kept {name}."
