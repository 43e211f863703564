"""The run at a glance. The terminal, summary.md and the Allure report all show these tables and lines."""

from typing import Any, NamedTuple

from harness.attacks.search.result import Outcome
from harness.gate.checks.attacks import AdversarialRobustness, WorstCaseAr
from harness.gate.checks.baseline import BesideTheBaseline
from harness.gate.checks.check import Check
from harness.gate.estimate import Estimate
from harness.gate.findings import Comparison, Judgement, Unedited
from harness.gate.record import Record
from harness.gate.robustness import Explainability
from harness.settings import Goal


class Table(NamedTuple):
    """Each row has a name, some figures and a check's status."""

    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


def headline(record: Record, model: str) -> str:
    parts = []
    for unedited in record.found(Unedited, model):
        parts += [f"recall {unedited.caught}", f"false-positive rate {unedited.false_alarms}"]
        parts += (
            [f"{unedited.cut} of {unedited.accuracy.count} texts cut at the serving length"] if unedited.cut else []
        )
    for explained in record.found(Explainability, model):
        parts += [f"DoE {explained.doe:.3f}{_suffix(record, explained.goal)}"] if explained.doe is not None else []
    for judged in record.found(Judgement, model):
        agreement = judged.agreement.value
        parts.append(
            f"judge {judged.judge}" + (f" agrees with {agreement:.0%} of labels" if agreement is not None else "")
        )
    return "; ".join(parts)


def tables(record: Record, model: str) -> list[Table]:
    return [table for table in (_recipes(record, model), _beside_the_baseline(record, model)) if table.rows]


def remarks(record: Record, model: str) -> list[str]:
    """How much abuse is stopped, and what the attacks left untested."""
    lines = []
    for goal in record.settings.goal:
        if worst := record.worst_case(model, goal):
            if (stopped := worst.stopped).value is not None:
                lines.append(
                    f"Stopped: {stopped.value:.0%} of {stopped.count} harmful texts are flagged both unedited and "
                    "under every attack."
                    + (f" No recipe could test {worst.untested} of them." if worst.untested else "")
                )
            if (covered := worst.coverage.figure.estimate).value is not None:
                lines.append(
                    f"Coverage{_suffix(record, goal)}: the recipes that edit a text tested {covered.value:.0%} of the "
                    f"{covered.count} that the model got right."
                )
        for attack in record.attacks(model, goal):
            for outcome in (Outcome.SKIPPED, Outcome.HELD):
                recipe = attack.recipe + _suffix(record, goal)
                lines += [f"{recipe} {outcome} {count}. {why}" for why, count in attack.reasons(outcome).items()]
    return lines


def _suffix(record: Record, goal: Goal) -> str:
    return f" ({goal})" if len(record.settings.goal) > 1 else ""


def _recipes(record: Record, model: str) -> Table:
    doe = {found.goal: found for found in record.found(Explainability, model)}

    def row(name: str, ar: Estimate, resilience: str, queries: str, check: Check[Any]) -> tuple[str, ...]:
        return name, *map(str, (ar.count, ar.misses, ar)), resilience, queries, record.status(check) or ""

    rows = []
    for goal in record.settings.goal:
        suffix = _suffix(record, goal)
        for attack in record.attacks(model, goal):
            resilience = attack.resilience(doe[goal]).estimate.value if goal in doe else None
            shown = "n/a" if resilience is None else f"{resilience:.2f}"
            check = AdversarialRobustness(record.plan, model, goal, attack.recipe)
            rows.append(row(attack.recipe + suffix, attack.ar.estimate, shown, f"{attack.queries:,}", check))
        if worst := record.worst_case(model, goal):
            rows.append(row("worst case" + suffix, worst.ar.estimate, "", "", WorstCaseAr(record.plan, model, goal)))
    return Table(("Recipe", "Attacked", "Flipped", "Ar [95%]", "Resilience", "Queries", "Ar check"), rows)


def _beside_the_baseline(record: Record, model: str) -> Table:
    found = {comparison.check: comparison for comparison in record.found(Comparison, model)}
    rows: list[tuple[str, ...]] = []
    for check in record.checks:
        if isinstance(check, BesideTheBaseline) and check.model == model and (one := found.get(check.id)):
            figures = map(str, (one.gain.estimate.count, one.candidate, one.baseline, one.gain.estimate))
            rows.append((check.where, *figures, record.status(check) or ""))
    return Table(("Decided rightly", "Texts", "Candidate", "Baseline", "Gain [95%]", "Check"), rows)
