"""A model and texts for a benchmark. Nothing here reads stored results, so every figure is computed anew."""

import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from harness.data.dataset import Example
from harness.errors import SettingsError
from harness.extras import require_paper
from harness.run.jobs import Error, Job, errors, run_shard
from harness.run.samples import sample
from harness.run.subject import Subject, only_subject
from harness.run.workspace import Workspace
from harness.scoring.rows import Rows
from harness.settings import Goal, Settings

T = TypeVar("T")

TOXIC_BERT = "hf:unitary/toxic-bert"
TUNED_ON = {"davidson": 1000, "mhs": 0}  # the searches were tuned on these first tweets, and on mhs's training split
_SCRATCH = tempfile.TemporaryDirectory()


def needs_the_extra() -> None:
    """For a benchmark that runs TextAttack or `lime`. Without them it stops before any work."""
    try:
        for package in ("textattack", "lime"):
            require_paper(package, "This benchmark")
    except SettingsError as error:
        raise SystemExit(error) from None


def subject_for(model: str, dataset: str) -> Subject:
    return only_subject(Workspace(Settings(model=(model,), dataset=dataset), Path(_SCRATCH.name)))


def harmful_texts(dataset: str, count: int) -> list[Example]:
    """Drawn at random from the test split, and the same for every model."""
    rows = replace(
        Rows(Settings(model=("rf",), dataset=dataset)).for_the_gate(), draws_copies=True
    )  # TUNED_ON counts rows
    return sample(rows, Goal.EVADE, TUNED_ON[dataset] + count, seed=0)[TUNED_ON[dataset] :]


def run(subject: Subject, job: Job[T], examples: Sequence[Example]) -> list[T]:
    starts = range(0, len(examples), job.shard_size)
    results = [
        result for start in starts for result in run_shard(subject, job, examples[start : start + job.shard_size])
    ]
    if failures := errors(results):
        raise SystemExit(f"{job.title}: {failures[0]}")
    return [result for result in results if not isinstance(result, Error)]


def timed(work: Callable[..., T], *arguments: object) -> tuple[float, T]:
    started = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - started, result


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))
