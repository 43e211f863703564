"""Fills the store with the shards that a job lacks. Shards are fixed, so no result depends on what was stored."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter

from harness.attacks.search.result import AttackResult, Outcome
from harness.cache import digest
from harness.data.dataset import Dataset, Example
from harness.errors import SettingsError
from harness.progress import progress
from harness.run.cluster import Cluster
from harness.run.jobs import AttackJob, Error, Job, Scored, ScoreJob, errors, run_shard
from harness.run.subject import Subject
from harness.run.watch import Witness
from harness.scoring.model import Flags
from harness.settings import Goal

T = TypeVar("T")

WITNESSES = 16  # of one shard, at most


@cache
def _shape(result: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[result | Error])


def _witnesses(subject: Subject, job: Job[T], part: Sequence[Example], results: list[T | Error]) -> list[Witness]:
    pairs = list(zip(part, results, strict=True))[:: -(-len(part) // WITNESSES)] if subject.scorer.opaque else []
    found = (job.witness(subject, example.text, result) for example, result in pairs if not isinstance(result, Error))
    return list(filter(None, found))


def _stored(
    subject: Subject, job: Job[T], key: str, part: Sequence[Example], make: Callable[[], list[T | Error]]
) -> list[T | Error]:
    """A shard from the lasting store. One that an earlier run made is verified and counted."""
    made = cache(make)
    results = subject.store.value(key, _shape(job.result), made, lambda results: not errors(results))
    if not made.cache_info().misses:
        if witnesses := _witnesses(subject, job, part, results):
            subject.scorer.verify(witnesses)
        with subject.ledger.account() as account:
            account.reused[job.title] = account.reused.get(job.title, 0) + len(part)
    return results


def fill(subject: Subject, job: Job[T], examples: Sequence[Example]) -> list[T | Error]:
    """One result for each example. A shard with a failure lasts for this run only, so the next tries again."""
    cluster = None
    if subject.settings.ray and job.travels(subject):
        cluster = subject.workers = subject.workers or Cluster(subject)
    lasting, shape = subject.identity and job.lasts(subject), _shape(job.result)
    plan = subject.key, job.key(subject), cluster and cluster.arithmetic

    def shard(start: int) -> list[T | Error]:
        part = examples[start : start + job.shard_size]
        key = digest(plan, [(example.text, example.label, example.harmful) for example in part])
        make = partial(cluster.run, job, part) if cluster else partial(run_shard, subject, job, part)
        results = subject.workspace.scratch.value(
            key, shape, partial(_stored, subject, job, key, part, make) if lasting else make
        )
        subject.scorer.remember(_witnesses(subject, job, part, results))
        return results

    results: list[T | Error] = []
    waiting = ThreadPoolExecutor(cluster.count if cluster else 1)
    with progress(f"{subject.name}: {job.title}", len(examples)) as advance, waiting:
        for done in (waiting.map if cluster else map)(shard, range(0, len(examples), job.shard_size)):
            results += done
            advance(len(done))
    return results


def decisions(subject: Subject, texts: Sequence[str], purpose: str) -> tuple[Flags, list[str]]:
    return as_decisions(subject, fill(subject, ScoreJob(purpose), [Example(text, 0, False) for text in texts]))


def as_decisions(subject: Subject, results: Sequence[Scored | Error]) -> tuple[Flags, list[str]]:
    """Which texts are flagged, and the errors. With any error, the flags mean nothing."""
    rows = [result.probabilities for result in results if isinstance(result, Scored)]
    if len(rows) < len(results) or not rows:
        return np.zeros(len(results), dtype=bool), errors(results)
    return subject.scorer.rule.flagged(np.array(rows)), []


def attack_results(
    subject: Subject, dataset: Dataset, goal: Goal, recipe: str, examples: Sequence[Example]
) -> list[AttackResult]:
    columns = None
    if goal is Goal.ANY_LABEL and not (
        columns := subject.scorer.rule.columns_of(dataset.classes, dataset.harmful_classes)
    ):
        raise SettingsError(
            f"The goal any-label needs a single-label model with the classes {', '.join(dataset.classes)}."
        )
    job = AttackJob(recipe, subject.settings.query_budget, subject.settings.seed, columns)
    return [
        AttackResult(example.text, Outcome.ERROR, reason=result.message) if isinstance(result, Error) else result
        for example, result in zip(examples, fill(subject, job, examples), strict=True)
    ]
