"""limegate from Python. Each function imports what it needs, so that importing the package takes no time.

They all follow [tool.limegate] in the nearest pyproject.toml, and take any of its keys as a keyword, with
underscores. A model is what --model takes, a function of a list of texts, or an object with `predict_proba`.
A dataset is what --dataset takes, or a DataFrame. Where either is None, the policy's is used.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness.api.inquiry import Attacked, Explained
    from harness.api.run import Run
    from harness.hardening.harden import Hardened


def evaluate(model: Any = None, dataset: Any = None, **options: Any) -> Run:
    """Runs the gate on a model, or on a list or a dict of them. It writes a report only when given `report_dir`.

    run = evaluate(pipeline, comments, recipe=["typo"], examples=100)
    assert run.verdict == "released", run.reasons
    """
    from harness.api.gating import run_gate

    return run_gate({"model": model, "dataset": dataset, **options})


def explain(model: Any, text: str, **options: Any) -> Explained:
    """The model's score for one text, and LIME's weight for each word."""
    from harness.api import arguments, inquiry

    with arguments.one_model({"model": model, **options}) as workspace:
        return inquiry.explain(text, workspace)


def attack(model: Any, text: str, **options: Any) -> Attacked:
    """Tries to turn the model's decision on one text, whichever it is, with each recipe."""
    from harness.api import arguments, inquiry

    with arguments.one_model({"model": model, **options}) as workspace:
        return inquiry.attack(text, workspace)


def harden(
    model: Any, dataset: Any = None, *, output: str | Path | None = None, rounds: int = 3, **options: Any
) -> Hardened:
    """Puts a model behind a normaliser, and trains it on the attacks that get through. The result is a model."""
    from harness.api import arguments
    from harness.hardening import harden as hardening

    with arguments.one_model({"model": model, "dataset": dataset, **options}) as workspace:
        return hardening.harden(workspace, rounds, Path(output) if output else None)


def export(model: Any, dataset: Any = None, *, file: str | Path, **options: Any) -> int:
    """Writes adversarial training rows to a new .jsonl file, and returns how many of them are edited."""
    from harness.api import arguments
    from harness.hardening import export as exporting

    with arguments.one_model({"model": model, "dataset": dataset, **options}) as workspace:
        return exporting.export(workspace, Path(file))
