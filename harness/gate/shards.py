"""Fills the store with the shards that a job lacks. Shards are fixed, so no result depends on what was stored."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter

from harness.attacks.recipes import find
from harness.attacks.result import AttackResult, Outcome
from harness.cache import digest
from harness.data.dataset import Dataset, Example
from harness.errors import SettingsError
from harness.gate.bench import Bench
from harness.gate.cluster import cluster_for
from harness.gate.jobs import Attack, Failure, Job, Score, Scored, errors, run_shard
from harness.progress import progress
from harness.scoring.model import Flags
from harness.settings import Goal

T = TypeVar("T")


@cache
def _shape(result: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[result | Failure])


def fill(bench: Bench, job: Job[T], examples: Sequence[Example]) -> list[T | Failure]:
    """One result for each example. A shard with a failure lasts for this run only, so the next tries again."""
    cluster = cluster_for(bench) if bench.settings.ray and job.travels else None
    lasting, shape = bench.identity and job.lasts(bench), _shape(job.result)
    plan = bench.key, job.key(bench), cluster and cluster.arithmetic

    def shard(start: int) -> list[T | Failure]:
        part = examples[start : start + job.shard_size]
        key = digest(plan, [(example.text, example.label, example.harmful) for example in part])
        make = partial(cluster.run, job, part) if cluster else partial(run_shard, bench, job, part)
        if lasting:
            make = partial(bench.store.value, key, shape, make, lambda results: not errors(results))
        return bench.scratch.value(key, shape, make)

    results: list[T | Failure] = []
    waiting = ThreadPoolExecutor(cluster.workers if cluster else 1)
    with progress(f"{bench.name}: {job.title}", len(examples)) as advance, waiting:
        for done in (waiting.map if cluster else map)(shard, range(0, len(examples), job.shard_size)):
            results += done
            advance(len(done))
    return results


def decisions(bench: Bench, texts: Sequence[str], purpose: str) -> tuple[Flags, list[str]]:
    return as_decisions(bench, fill(bench, Score(purpose), [Example(text, 0, False) for text in texts]))


def as_decisions(bench: Bench, results: Sequence[Scored | Failure]) -> tuple[Flags, list[str]]:
    """Which texts are flagged, and the errors. With any error, the flags mean nothing."""
    rows = [result.probabilities for result in results if isinstance(result, Scored)]
    if len(rows) < len(results) or not rows:
        return np.zeros(len(results), dtype=bool), errors(results)
    return bench.scorer.rule.flagged(np.array(rows)), []


def attack_results(
    bench: Bench, dataset: Dataset, goal: Goal, recipe: str, examples: Sequence[Example]
) -> list[AttackResult]:
    columns = None
    if goal is Goal.ANY_LABEL and not (
        columns := bench.scorer.rule.columns_of(dataset.classes, dataset.harmful_classes)
    ):
        raise SettingsError(
            f"The goal any-label needs a single-label model with the classes {', '.join(dataset.classes)}."
        )
    job = Attack(find(recipe), bench.settings.query_budget, bench.settings.seed, columns)
    return [
        AttackResult(example.text, Outcome.ERROR, reason=result.error) if isinstance(result, Failure) else result
        for example, result in zip(examples, fill(bench, job, examples), strict=True)
    ]
