"""Runs shards on the workers of a Ray cluster. The store, the locks and the verdict stay with the caller."""

import logging
import os
import socket
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from harness.attacks.entailment import ENTAILMENT
from harness.attacks.judge import EntailmentJudge, ToxicityJudge
from harness.attacks.recipe import Recipe
from harness.attacks.recipes import find
from harness.cache import Store, code_version, digest
from harness.data.dataset import Example
from harness.errors import LimegateError, SettingsError
from harness.gate.bench import Bench
from harness.gate.jobs import Attack, Failure, Job, run_shard
from harness.gate.ledger import Account
from harness.gate.watch import Witness
from harness.scoring.load import load_model
from harness.scoring.scorer import SCORE_TOLERANCE, probe_texts
from harness.scoring.specs import is_url, spec_of
from harness.settings import Settings

RETRIES = 3  # of a shard whose worker died


@dataclass(frozen=True)
class Order:
    """What a worker needs to build the caller's bench, and to tell that it is the same one."""

    name: str
    settings: Settings
    folder: Path
    files: str
    answers: list[float]
    arithmetic: str | None = None  # of the first worker that was asked


def _files(bench: Bench) -> str:
    return digest(bench.scorer.model.identity, code_version())


def _answers(bench: Bench) -> list[float]:
    """A user's code has no files that limegate knows of, so its scores stand for it."""
    scorer = bench.scorer
    return list(scorer.rule.harm(scorer.score(probe_texts()))) if scorer.opaque else []


_BENCHES: dict[str, Bench] = {}  # a worker serves one run


def _worker_bench(order: Order) -> Bench:
    if order.name not in _BENCHES:
        with suppress(OSError):  # where the worker has the caller's folder, relative paths mean the same
            os.chdir(order.folder)
        model = load_model(order.name, order.settings)
        bench = Bench(order.name, model, order.settings, Store(Path(_scratch().name)))
        if _files(bench) != order.files:
            raise LimegateError("it has other model files, or other versions of limegate and its libraries")
        if not np.allclose(_answers(bench), order.answers, atol=SCORE_TOLERANCE):
            raise LimegateError("its copy of your code gives other scores")
        _BENCHES[order.name] = bench
    bench = _BENCHES[order.name]
    if order.arithmetic not in (None, bench.scorer.model.arithmetic):
        raise LimegateError("its device or precision differs from the other workers'")
    return bench


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="limegate-")


def _arithmetic(order: Order) -> str:
    return _worker_bench(order).scorer.model.arithmetic


def _judge_files(bench: Bench, job: Job[Any]) -> str | None:
    if not (isinstance(job, Attack) and job.recipe.judged):
        return None
    return bench.judge.scorer.model.identity if isinstance(bench.judge, ToxicityJudge) else ENTAILMENT


def _shard(
    order: Order, job: Job[Any], judge: str | None, examples: Sequence[Example], witnesses: list[Witness]
) -> tuple[list[Any], Account]:
    """The results, and what this worker has sent since its last shard."""
    bench = _worker_bench(order)
    bench.scorer.remember(witnesses)
    if judge == ENTAILMENT:  # the cause may be a baseline that this worker never sees
        bench.judge = EntailmentJudge(order.settings.device)
    if _judge_files(bench, job) != judge:
        raise LimegateError("it has another judge")
    results = run_shard(bench, job, examples)
    with bench.ledger.account() as account:
        spent, account.queries = replace(account), 0
    return results, spent


@cache
def _connect(address: str) -> Any:
    if address == "local":  # Ray would start a cluster of its own, open to the network
        raise SettingsError("--ray takes a running cluster's address. On one machine, use pytest's -n.")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise SettingsError("--ray needs Ray. Install limegate with its extra: limegate[ray].") from None
    try:
        if address != "auto":  # Ray itself would wait for many minutes
            head = urlsplit(address if "//" in address else f"//{address}")
            socket.create_connection((head.hostname, head.port or 10001), timeout=10).close()
        # A worker's output may quote users' texts.
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError) as error:
        raise SettingsError(f"There is no Ray cluster at {address}. Give its host:port, or auto.") from error
    ray.util.register_serializer(Recipe, serializer=lambda recipe: recipe.name, deserializer=find)
    return ray


class Cluster:
    """One model's place on the cluster."""

    def __init__(self, bench: Bench) -> None:
        settings, self._bench = bench.settings, bench
        if not bench.scorer.model.by_name or is_url(spec_of(bench.name, settings)):
            raise SettingsError(f"--ray takes models that a worker can load by name, and {bench.name} is not one.")
        self._ray = _connect(str(settings.ray))
        nodes = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
        gpus = 0 if settings.device == "cpu" else int(sum(node.get("GPU", 0) for node in nodes))
        self.workers = gpus or sum(int(node.get("CPU", 0)) // settings.ray_cpus for node in nodes)
        if not self.workers:
            raise SettingsError(f"No node of the Ray cluster has {settings.ray_cpus} cores. Lower --ray-cpus.")
        # Without max_calls=0, Ray ends a GPU worker after each task.
        needs = {"num_gpus": 1} if gpus else {"num_cpus": settings.ray_cpus}
        self._remote = self._ray.remote(**needs, max_calls=0, max_retries=RETRIES)
        self._order = Order(bench.name, settings, Path.cwd(), _files(bench), _answers(bench))
        self.arithmetic: str = self._call(_arithmetic)
        self._order = replace(self._order, arithmetic=self.arithmetic)

    def _call(self, task: Any, *arguments: Any) -> Any:
        try:
            return self._ray.get(self._remote(task).remote(self._order, *arguments))
        except self._ray.exceptions.RayError as error:
            cause = getattr(error, "cause", error)
            reason = str(cause).rstrip(".") if isinstance(cause, LimegateError) else type(cause).__name__
            raise LimegateError(f"A Ray worker cannot serve {self._bench.name}: {reason}.") from None

    def run(self, job: Job[Any], examples: Sequence[Example]) -> list[Any]:
        bench = self._bench
        try:
            bench.ledger.raise_if_halted()
            results, spent = self._call(_shard, job, _judge_files(bench, job), examples, bench.scorer.witnesses)
        except LimegateError as error:
            bench.ledger.halt(str(error))
            return [Failure(str(error))] * len(examples)
        with bench.ledger.account() as account:
            account.queries, account.halted = account.queries + spent.queries, account.halted or spent.halted
        return list(results)


cluster_for = cache(Cluster)
