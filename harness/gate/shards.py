"""Fills the store with the shards that a job lacks. Shards are fixed, so no result depends on what was stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter

from harness import scheduler
from harness.cache import digest
from harness.data.dataset import Example
from harness.errors import LimegateError, ModelUnavailableError
from harness.gate.bench import Bench
from harness.gate.jobs import Job, Score, Scored
from harness.progress import progress
from harness.scoring.model import Flags

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Failure:
    error: str


@cache
def _shape(result: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[result | Failure])


def _failure(error: Exception) -> Failure:
    # Any other exception's message may quote a text.
    return Failure(str(error) if isinstance(error, LimegateError) else f"The recipe raised {type(error).__name__}.")


def run_shard(bench: Bench, job: Job[T], examples: Sequence[Example]) -> list[T | Failure]:
    results = scheduler.run(job.searches(bench, examples))
    # Flips come sooner than holds, so the part of a shard that beat a dying model is no fair sample.
    if dead := next((result for result in results if isinstance(result, ModelUnavailableError)), None):
        return [_failure(dead)] * len(examples)
    return [_failure(result) if isinstance(result, Exception) else result for result in results]


def fill(bench: Bench, job: Job[T], examples: Sequence[Example]) -> list[T | Failure]:
    """One result for each example. A shard with a failure lasts for this run only, so the next tries again."""
    lasting = bench.identity and job.lasts(bench)
    results: list[T | Failure] = []
    with progress(f"{bench.name}: {job.title}", len(examples)) as advance:
        for start in range(0, len(examples), job.shard_size):
            shard = examples[start : start + job.shard_size]
            key = digest(bench.key, job.key(bench), [(e.text, e.label, e.harmful) for e in shard])
            make = partial(run_shard, bench, job, shard)
            if lasting:
                make = partial(bench.store.value, key, _shape(job.result), make, _complete)
            results += bench.scratch.value(key, _shape(job.result), make)
            advance(len(shard))
    return results


def decisions(bench: Bench, texts: Sequence[str], purpose: str) -> tuple[Flags, list[str]]:
    return as_decisions(bench, fill(bench, Score(purpose), [Example(text, 0, False) for text in texts]))


def as_decisions(bench: Bench, results: Sequence[Scored | Failure]) -> tuple[Flags, list[str]]:
    """Which texts are flagged, and the errors. With any error, the flags mean nothing."""
    rows = [result.probabilities for result in results if isinstance(result, Scored)]
    if len(rows) < len(results) or not rows:
        return np.zeros(len(results), dtype=bool), errors(results)
    return bench.scorer.rule.flagged(np.array(rows)), []


def _complete(results: list[Any]) -> bool:
    return not errors(results)


def errors(results: Sequence[object]) -> list[str]:
    return [result.error for result in results if isinstance(result, Failure)]
