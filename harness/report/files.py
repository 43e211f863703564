"""The report folder: verdict.json and examples.jsonl for scripts, and summary.md for people."""

import json
import platform
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from harness.attacks.search.result import Outcome
from harness.cache import library_versions, write_atomically
from harness.gate import policy
from harness.gate.estimate import Estimate
from harness.gate.findings import Comparison, Group, Judgement, Profile, Unedited
from harness.gate.record import Record
from harness.gate.robustness import Attack, Explainability
from harness.gate.weakening import weakenings
from harness.report import table
from harness.report.folder import EXAMPLES, SCHEMA, SUMMARY, VERDICT, require_room
from harness.report.templating import render
from harness.run.ledger import Account
from harness.settings import Goal, Settings

_OF_A_CLASS = "name", "rows", "precision", "recall", "f1", "auc"


class Line(NamedTuple):
    """Of examples.jsonl."""

    model: str
    recipe: str
    goal: str
    id: str | None
    harmful: bool
    text: str | None
    adversarial: str | None
    outcome: str
    score_before: float | None
    score_after: float | None
    queries: int
    rejected: int
    reason: str | None


def write(record: Record) -> None:
    """verdict.json goes last: once it has a verdict, the other files belong to it."""
    folder: Path = record.settings.report_dir
    require_room(folder)
    lines = "".join(json.dumps(line._asdict()) + "\n" for line in example_lines(record))
    write_atomically(folder / EXAMPLES, lines.encode())
    write_atomically(folder / SUMMARY, render("summary.md", record=record, table=table).encode())
    write_atomically(folder / VERDICT, (verdict_json(record) + "\n").encode())


def example_lines(record: Record) -> Iterator[Line]:
    shown = not record.settings.hide_texts
    for model in record.settings.model:
        for attack in (attack for goal in record.settings.goal for attack in record.attacks(model, goal)):
            for (identifier, harmful), result in zip(attack.labels, attack.results, strict=True):
                yield Line(
                    model,
                    attack.recipe,
                    attack.goal.value,
                    identifier,
                    harmful,
                    result.text if shown else None,
                    result.adversarial if shown else None,
                    result.outcome.value,
                    result.score_before,
                    result.score_after,
                    result.queries,
                    result.rejected,
                    result.reason,
                )


def versions() -> dict[str, str | None]:
    return {"python": platform.python_version(), **library_versions()}


def verdict_json(record: Record) -> str:
    return json.dumps(_verdict(record), indent=1, allow_nan=False)


def _verdict(record: Record) -> dict[str, Any]:
    dataset, settings = record.dataset, record.settings
    return {
        "schema": SCHEMA,
        "verdict": record.verdict(),
        "reasons": record.reasons,
        "notes": record.notes,
        "weakened_by": weakenings(record.plan),
        "dataset": {
            "name": dataset.name,
            "rows": len(dataset),
            "harmful": int(dataset.harmful.sum()),
            "sha256": dataset.fingerprint,
        },
        "policy": settings.model_dump(
            mode="json", include={"goal", "examples", "query_budget", "seed", "group_examples", "explainer"}
        )
        | {"check": policy.kinds(settings), "recipe": list(dict.fromkeys(name for _, name in record.plan.attacks))},
        "baseline": settings.baseline and {"name": settings.baseline} | _profile(record, settings.baseline),
        "versions": versions(),
        "models": [_model(record, model, settings) for model in settings.model],
    }


def _with_interval(name: str, estimate: Estimate) -> dict[str, Any]:
    return {name: estimate.value, f"{name}_interval": estimate.interval}


def _profile(record: Record, model: str) -> dict[str, Any]:
    fields = [item for profile in record.found(Profile, model) for item in asdict(profile).items()]
    account = record.accounts.get(model, Account(model))
    spent = {"queries": account.queries, "reused": account.reused}
    return {key: value for key, value in fields if key not in ("model", "kind")} | spent


def _model(record: Record, model: str, settings: Settings) -> dict[str, Any]:
    first, *others = settings.goal
    entry: dict[str, Any] = {"name": model, "verdict": record.verdict(model), "clean": None}
    entry |= _profile(record, model)
    for unedited in record.found(Unedited, model):
        entry["clean"] = {
            **_with_interval("accuracy", unedited.accuracy),
            **_with_interval("recall", unedited.caught),
            **_with_interval("false_positive_rate", unedited.false_alarms),
            **{key: getattr(unedited.harmful, key) for key in ("precision", "f1", "auc")},
            "rows": unedited.accuracy.count,
            "cut": unedited.cut,
            "class_accuracy": unedited.class_accuracy,
            "classes": [{key: getattr(row, key) for key in _OF_A_CLASS} for row in unedited.classes],
        }
    for judged in record.found(Judgement, model):
        entry["judge"] = {"name": judged.judge, **_with_interval("agreement", judged.agreement)}
    entry["groups"] = {
        group.name: _with_interval("recall", group.recall.estimate)
        | _with_interval("false_positive_rate", group.false_positive_rate.estimate)
        | {"worst_case": _survival(group.ar.estimate)}
        for group in sorted(record.found(Group, model), key=lambda group: group.name)
    }
    entry["comparisons"] = {
        found.gain.title: {"candidate": found.candidate.value, "baseline": found.baseline.value}
        for found in record.found(Comparison, model)
    }
    checks = [
        {"id": ruling.check or None, "title": ruling.title, "status": ruling.status, "threshold": ruling.threshold}
        | (asdict(ruling.estimate) if ruling.estimate else {})
        for ruling in record.rulings
        if ruling.model == model
    ]
    goals = {goal: _goal(record, model, goal) for goal in others}
    worst = record.worst_case(model, Goal.EVADE) if Goal.EVADE in settings.goal else None
    entry |= _with_interval("stopped", worst.stopped if worst else Estimate())
    return entry | {"goal": first, **_goal(record, model, first), "other_goals": goals, "checks": checks}


def _survival(ar: Estimate) -> dict[str, Any]:
    return {"attacked": ar.count, "flipped": ar.misses, **_with_interval("ar", ar)}


def _goal(record: Record, model: str, goal: Goal) -> dict[str, Any]:
    doe = next((found.doe for found in record.found(Explainability, model) if found.goal is goal), None)
    worst = record.worst_case(model, goal)

    def recipe(attack: Attack) -> dict[str, Any]:
        ar = attack.ar.estimate
        counts = {"queries": attack.queries, "rejected": attack.rejected, "outcomes": attack.counts}
        counts["skips"] = attack.reasons(Outcome.SKIPPED)
        return _survival(ar) | _with_interval("resilience", ar.divided_by(doe)) | counts

    return {
        "doe": doe,
        "recipes": {attack.recipe: recipe(attack) for attack in record.attacks(model, goal)},
        "worst_case": _survival(worst.ar.estimate) if worst else None,
        "coverage": worst.coverage.figure.estimate.value if worst else None,
    }
