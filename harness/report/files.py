"""The report folder: verdict.json and examples.jsonl for scripts, and summary.md for people."""

import json
import platform
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from harness.attacks.result import Outcome
from harness.cache import LIBRARIES, write_atomically
from harness.gate import policy
from harness.gate.estimate import Estimate
from harness.gate.findings import Clean, Comparison, Group, Judgement, Profile
from harness.gate.ledger import Account
from harness.gate.robustness import Attack, Explainability
from harness.gate.verdict import Run
from harness.gate.weakening import weakenings
from harness.report import table
from harness.report.folder import EXAMPLES, SCHEMA, SUMMARY, VERDICT, require_room
from harness.report.templating import render
from harness.settings import Goal, Settings


def write(run: Run) -> None:
    """verdict.json goes last: once it has a verdict, the other files belong to it."""
    folder: Path = run.settings.report_dir
    require_room(folder)
    lines = "".join(json.dumps(line) + "\n" for line in _examples(run))
    write_atomically(folder / EXAMPLES, lines.encode())
    write_atomically(folder / SUMMARY, render("summary.md", run=run, table=table).encode())
    write_atomically(folder / VERDICT, (json.dumps(_verdict(run), indent=1, allow_nan=False) + "\n").encode())


def _examples(run: Run) -> Iterator[dict[str, Any]]:
    shown = not run.settings.hide_texts
    for model in run.settings.model:
        for attack in (attack for goal in run.settings.goal for attack in run.attacks(model, goal)):
            for (identifier, harmful), result in zip(attack.labels, attack.results, strict=True):
                yield {
                    "model": model,
                    "recipe": attack.recipe,
                    "goal": attack.goal,
                    "id": identifier,
                    "harmful": harmful,
                    "text": result.text if shown else None,
                    "adversarial": result.adversarial if shown else None,
                    "outcome": result.outcome,
                    "score_before": result.score_before,
                    "score_after": result.score_after,
                    "queries": result.queries,
                    "rejected": result.rejected,
                    "reason": result.reason,
                }


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def _verdict(run: Run) -> dict[str, Any]:
    dataset, settings = run.dataset, run.settings
    return {
        "schema": SCHEMA,
        "verdict": run.verdict(),
        "reasons": run.reasons,
        "notes": run.notes,
        "weakened_by": weakenings(run.configuration),
        "dataset": {
            "name": dataset.name,
            "rows": len(dataset),
            "harmful": int(dataset.harmful.sum()),
            "sha256": dataset.fingerprint,
        },
        "policy": settings.model_dump(
            mode="json", include={"goal", "check", "examples", "query_budget", "seed", "group_examples"}
        )
        | {"recipe": list(dict.fromkeys(recipe for _, recipe in policy.attacks(settings)))},
        "baseline": settings.baseline and {"name": settings.baseline} | _profile(run, settings.baseline),
        "versions": versions(),
        "models": [_model(run, model, settings) for model in settings.model],
    }


def _with_interval(name: str, estimate: Estimate) -> dict[str, Any]:
    return {name: estimate.value, f"{name}_interval": estimate.interval}


def _profile(run: Run, model: str) -> dict[str, Any]:
    fields = [item for profile in run.found(Profile, model) for item in vars(profile).items()]
    account = run.accounts.get(model, Account(model))
    spent = {"queries": account.queries, "reused": account.reused}
    return {key: value for key, value in fields if key not in ("model", "kind")} | spent


def _model(run: Run, model: str, settings: Settings) -> dict[str, Any]:
    first, *others = settings.goal
    entry: dict[str, Any] = {"name": model, "verdict": run.verdict(model), "clean": None}
    entry |= _profile(run, model)
    for clean in run.found(Clean, model):
        entry["clean"] = {
            **_with_interval("accuracy", clean.accuracy),
            **_with_interval("recall", clean.caught),
            **_with_interval("false_positive_rate", clean.false_alarms),
            **{key: getattr(clean.harmful, key) for key in ("precision", "f1", "auc")},
            "rows": clean.accuracy.count,
            "cut": clean.cut,
            "class_accuracy": clean.class_accuracy,
            "classes": [{key: value for key, value in vars(row).items() if key != "roc"} for row in clean.classes],
        }
    for judged in run.found(Judgement, model):
        entry["judge"] = {"name": judged.judge, **_with_interval("agreement", judged.agreement)}
    entry["groups"] = {
        group.name: _with_interval("recall", group.recall.estimate)
        | _with_interval("false_positive_rate", group.false_positive_rate.estimate)
        | {"worst_case": _survival(group.ar.estimate)}
        for group in sorted(run.found(Group, model), key=lambda group: group.name)
    }
    entry["comparisons"] = {
        found.gain.title: {"candidate": found.candidate.value, "baseline": found.baseline.value}
        for found in run.found(Comparison, model)
    }
    checks = [
        {"title": check.title, "status": check.status, "threshold": check.threshold}
        | (vars(check.estimate) if check.estimate else {})
        for check in run.checks
        if check.model == model
    ]
    goals = {goal: _goal(run, model, goal) for goal in others}
    worst = run.worst_case(model, Goal.EVADE) if Goal.EVADE in settings.goal else None
    entry |= _with_interval("stopped", worst.stopped if worst else Estimate())
    return entry | {"goal": first, **_goal(run, model, first), "other_goals": goals, "checks": checks}


def _survival(ar: Estimate) -> dict[str, Any]:
    return {"attacked": ar.count, "flipped": ar.misses, **_with_interval("ar", ar)}


def _goal(run: Run, model: str, goal: Goal) -> dict[str, Any]:
    doe = next((found.doe for found in run.found(Explainability, model) if found.goal is goal), None)
    worst = run.worst_case(model, goal)

    def recipe(attack: Attack) -> dict[str, Any]:
        ar = attack.ar.estimate
        counts = {"queries": attack.queries, "rejected": attack.rejected, "outcomes": attack.counts}
        counts["skips"] = attack.reasons(Outcome.SKIPPED)
        return _survival(ar) | _with_interval("resilience", ar.divided_by(doe)) | counts

    return {
        "doe": doe,
        "recipes": {attack.recipe: recipe(attack) for attack in run.attacks(model, goal)},
        "worst_case": _survival(worst.ar.estimate) if worst else None,
        "coverage": worst.coverage.figure.estimate.value if worst else None,
    }
