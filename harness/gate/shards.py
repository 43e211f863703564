"""Fills the store with the shards that a job lacks. Shards are fixed, so no result depends on what was stored."""

from collections.abc import Callable, Sequence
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
from harness.gate.watch import Witness
from harness.progress import progress
from harness.scoring.model import Flags
from harness.settings import Goal

T = TypeVar("T")

WITNESSES = 16  # of one shard, at most


@cache
def _shape(result: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[result | Failure])


def _witnesses(bench: Bench, job: Job[T], part: Sequence[Example], results: list[T | Failure]) -> list[Witness]:
    pairs = list(zip(part, results, strict=True))[:: -(-len(part) // WITNESSES)] if bench.scorer.opaque else []
    found = (job.witness(bench, example.text, result) for example, result in pairs if not isinstance(result, Failure))
    return list(filter(None, found))


def _stored(
    bench: Bench, job: Job[T], key: str, part: Sequence[Example], make: Callable[[], list[T | Failure]]
) -> list[T | Failure]:
    """A shard from the lasting store. One that an earlier run made is verified and counted."""
    made = cache(make)
    results = bench.store.value(key, _shape(job.result), made, lambda results: not errors(results))
    if not made.cache_info().misses:
        if witnesses := _witnesses(bench, job, part, results):
            bench.scorer.verify(witnesses)
        with bench.ledger.account() as account:
            account.reused[job.title] = account.reused.get(job.title, 0) + len(part)
    return results


def fill(bench: Bench, job: Job[T], examples: Sequence[Example]) -> list[T | Failure]:
    """One result for each example. A shard with a failure lasts for this run only, so the next tries again."""
    cluster = cluster_for(bench) if bench.settings.ray and job.travels else None
    lasting, shape = bench.identity and job.lasts(bench), _shape(job.result)
    plan = bench.key, job.key(bench), cluster and cluster.arithmetic

    def shard(start: int) -> list[T | Failure]:
        part = examples[start : start + job.shard_size]
        key = digest(plan, [(example.text, example.label, example.harmful) for example in part])
        make = partial(cluster.run, job, part) if cluster else partial(run_shard, bench, job, part)
        results = bench.scratch.value(key, shape, partial(_stored, bench, job, key, part, make) if lasting else make)
        bench.scorer.remember(_witnesses(bench, job, part, results))
        return results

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
