"""Runs shards on the workers of a Ray cluster. The store, the locks and the verdict stay with the caller."""

import logging
import os
import socket
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from harness.attacks.judging.judge import ToxicityJudge
from harness.cache import code_version, digest
from harness.data.dataset import Example
from harness.errors import LimegateError, SettingsError
from harness.run.jobs import AttackJob, Error, Job, run_shard
from harness.run.ledger import Account
from harness.run.subject import Subject
from harness.run.watch import Witness
from harness.run.workspace import Workspace
from harness.scoring.imports import module_digest
from harness.scoring.scorer import SCORE_TOLERANCE, probe_texts
from harness.settings import Settings
from harness.settings.specs import is_trained_here, is_url, spec_of

RETRIES = 3  # of a shard whose worker died


@dataclass(frozen=True)
class Order:
    """What a worker needs to build the caller's subject, and to tell that it is the same one."""

    run: str  # no other run has this name
    name: str
    settings: Settings
    folder: Path
    files: str
    answers: list[float]
    arithmetic: str | None = None  # of the first worker that was asked


def _files(subject: Subject) -> str:
    return digest(subject.scorer.model.identity, code_version())


def _answers(subject: Subject) -> list[float]:
    """A user's code has no files that limegate knows of, so its scores stand for it."""
    scorer = subject.scorer
    return list(scorer.rule.harm(scorer.score(probe_texts()))) if scorer.opaque else []


@dataclass(frozen=True)
class Means:
    """What an attack uses besides the model, which must be the same on a worker."""

    recipe: str | None = None  # a hash of its module, for a team's own
    judge: str | None = None  # a hash of its files
    by_entailment: bool = False


def _means(subject: Subject, job: Job[Any]) -> Means:
    if not isinstance(job, AttackJob):
        return Means()
    recipes = subject.workspace.recipes
    judge = subject.judge if recipes[job.recipe].judged else None
    code = module_digest(recipes.specs.get(job.recipe, ""))
    if isinstance(judge, ToxicityJudge):
        return Means(code, judge.scorer.model.identity)
    return Means(code, judge.identity, by_entailment=True) if judge else Means(code)


class _Worker:
    """What a worker keeps from one shard of a run to the next."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="limegate-")
        self._workspace: Workspace | None = None
        self._subjects: dict[str, Subject] = {}

    def subject(self, order: Order) -> Subject:
        if order.name not in self._subjects:
            self._subjects[order.name] = self._load(order)
        subject = self._subjects[order.name]
        if order.arithmetic not in (None, subject.scorer.model.arithmetic):
            raise LimegateError("its device or precision differs from the other workers'")
        return subject

    def _load(self, order: Order) -> Subject:
        with suppress(OSError):  # where the worker has the caller's folder, relative paths mean the same
            os.chdir(order.folder)
        self._workspace = self._workspace or Workspace(order.settings, Path(self._scratch.name))
        subject = Subject(order.name, self._workspace.load(order.name), self._workspace)
        if _files(subject) != order.files:
            raise LimegateError("it has other model files, or other versions of limegate and its libraries")
        if not np.allclose(_answers(subject), order.answers, atol=SCORE_TOLERANCE):
            raise LimegateError("its copy of your code gives other scores")
        return subject


@lru_cache(maxsize=1)
def _worker(run: str) -> _Worker:
    """Ray may give the same process to a later run, which then starts anew."""
    return _Worker()


def _arithmetic(order: Order) -> str:
    return _worker(order.run).subject(order).scorer.model.arithmetic


def _shard(
    order: Order, job: Job[Any], means: Means, examples: Sequence[Example], witnesses: list[Witness]
) -> tuple[list[Any], Account]:
    """The results, and what this worker has sent since its last shard."""
    subject = _worker(order.run).subject(order)
    subject.scorer.remember(witnesses)
    if isinstance(job, AttackJob) and subject.workspace.recipes[job.recipe].judged:
        # The caller chooses, since the cause may be a baseline that this worker never sees.
        subject.judge = subject.workspace.entailment_judge if means.by_entailment else subject.workspace.judge
    if (own := _means(subject, job)) != means:
        raise LimegateError("it has another judge" if own.recipe == means.recipe else "it has other code for a recipe")
    results = run_shard(subject, job, examples)
    with subject.ledger.account() as account:
        spent, account.queries = replace(account), 0
    return results, spent


def _connect(workspace: Workspace) -> Any:
    """A program that has connected to Ray itself keeps that connection."""
    address = str(workspace.settings.ray)
    if address == "local":  # Ray would start a cluster of its own, open to the network
        raise SettingsError("--ray takes a running cluster's address. On one machine, use pytest's -n.")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise SettingsError("--ray needs Ray. Install limegate with its extra: limegate[ray].") from None
    if ray.is_initialized():
        return ray
    try:
        if address != "auto":  # Ray itself would wait for many minutes
            head = urlsplit(address if "//" in address else f"//{address}")
            socket.create_connection((head.hostname, head.port or 10001), timeout=10).close()
        # A worker's output may quote users' texts.
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError) as error:
        raise SettingsError(f"There is no Ray cluster at {address}. Give its host:port, or auto.") from error
    workspace.at_the_end.callback(ray.shutdown)
    return ray


class Cluster:
    """One model's place on the cluster."""

    def __init__(self, subject: Subject) -> None:
        settings, self._subject = subject.settings, subject
        if not subject.scorer.model.by_name or is_url(spec_of(subject.name, settings)):
            raise SettingsError(f"--ray takes models that a worker can load by name, and {subject.name} is not one.")
        if subject.workspace.given.frames and is_trained_here(subject.name, settings):
            raise SettingsError(f"A Ray worker finds {subject.name} by its training data, so that must be a file.")
        self._ray = _connect(subject.workspace)
        nodes = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
        gpus = 0 if settings.device == "cpu" else int(sum(node.get("GPU", 0) for node in nodes))
        self.count = gpus or sum(int(node.get("CPU", 0)) // settings.ray_cpus for node in nodes)
        if not self.count:
            raise SettingsError(f"No node of the Ray cluster has {settings.ray_cpus} cores. Lower --ray-cpus.")
        # Without max_calls=0, Ray ends a GPU worker after each task.
        needs = {"num_gpus": 1} if gpus else {"num_cpus": settings.ray_cpus}
        self._remote = self._ray.remote(**needs, max_calls=0, max_retries=RETRIES)
        run = subject.workspace.folder.name
        self._order = Order(run, subject.name, settings, Path.cwd(), _files(subject), _answers(subject))
        self.arithmetic: str = self._call(_arithmetic)
        self._order = replace(self._order, arithmetic=self.arithmetic)

    def _call(self, task: Any, *arguments: Any) -> Any:
        try:
            return self._ray.get(self._remote(task).remote(self._order, *arguments))
        except self._ray.exceptions.RayError as error:
            cause = getattr(error, "cause", error)
            reason = str(cause).rstrip(".") if isinstance(cause, LimegateError) else type(cause).__name__
            raise LimegateError(f"A Ray worker cannot serve {self._subject.name}: {reason}.") from None

    def run(self, job: Job[Any], examples: Sequence[Example]) -> list[Any]:
        subject = self._subject
        try:
            subject.ledger.raise_if_halted()
            results, spent = self._call(_shard, job, _means(subject, job), examples, subject.scorer.witnesses)
        except LimegateError as error:
            subject.ledger.halt(str(error))
            return [Error(str(error))] * len(examples)
        with subject.ledger.account() as account:
            account.queries, account.halted = account.queries + spent.queries, account.halted or spent.halted
        return list(results)
