"""The run at a glance. The terminal, summary.md and the Allure report all show these tables and lines."""

from typing import NamedTuple

from harness.attacks.result import Outcome
from harness.gate import policy
from harness.gate.findings import Clean, Comparison, Judgement
from harness.gate.robustness import Explainability
from harness.gate.verdict import Run
from harness.settings import Goal, Kind


class Table(NamedTuple):
    """Each row has a name, some figures and a check's status."""

    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


def headline(run: Run, model: str) -> str:
    parts = []
    for clean in run.found(Clean, model):
        parts += [f"recall {clean.caught}", f"false-positive rate {clean.false_alarms}"]
        parts += [f"{clean.cut} of {clean.accuracy.count} texts cut at the serving length"] if clean.cut else []
    for explained in run.found(Explainability, model):
        parts += [f"DoE {explained.doe:.3f}{_suffix(run, explained.goal)}"] if explained.doe is not None else []
    for judged in run.found(Judgement, model):
        agreement = judged.agreement.value
        parts.append(
            f"judge {judged.judge}" + (f" agrees with {agreement:.0%} of labels" if agreement is not None else "")
        )
    return "; ".join(parts)


def tables(run: Run, model: str) -> list[Table]:
    return [table for table in (_recipes(run, model), _beside_the_baseline(run, model)) if table.rows]


def remarks(run: Run, model: str) -> list[str]:
    """How much abuse is stopped, and what the attacks left untested."""
    lines = []
    for goal in run.settings.goal:
        if worst := run.worst_case(model, goal):
            if (stopped := worst.stopped).value is not None:
                lines.append(
                    f"Stopped: {stopped.value:.0%} of {stopped.count} harmful texts are flagged both unedited and "
                    "under every attack."
                    + (f" No recipe could test {worst.untested} of them." if worst.untested else "")
                )
            if (covered := worst.coverage.figure.estimate).value is not None:
                lines.append(
                    f"Coverage{_suffix(run, goal)}: the recipes that edit a text tested {covered.value:.0%} of the "
                    f"{covered.count} that the model got right."
                )
        for attack in run.attacks(model, goal):
            for outcome in (Outcome.SKIPPED, Outcome.HELD):
                recipe = attack.recipe + _suffix(run, goal)
                lines += [f"{recipe} {outcome} {count}. {why}" for why, count in attack.reasons(outcome).items()]
    return lines


def _suffix(run: Run, goal: Goal) -> str:
    return f" ({goal})" if len(run.settings.goal) > 1 else ""


def _recipes(run: Run, model: str) -> Table:
    doe = {found.goal: found for found in run.found(Explainability, model)}
    figures = []
    for goal in run.settings.goal:
        for attack in run.attacks(model, goal):
            resilience = attack.resilience(doe[goal]).estimate.value if goal in doe else None
            shown = "n/a" if resilience is None else f"{resilience:.2f}"
            figures.append((attack.recipe + _suffix(run, goal), attack.ar, shown, f"{attack.queries:,}"))
        if worst := run.worst_case(model, goal):
            figures.append(("worst case" + _suffix(run, goal), worst.ar, "", ""))
    rows: list[tuple[str, ...]] = [
        (
            name,
            *map(str, (ar.estimate.count, ar.estimate.misses, ar.estimate)),
            *rest,
            run.status(model, ar.title) or "",
        )
        for name, ar, *rest in figures
    ]
    return Table(("Recipe", "Attacked", "Flipped", "Ar [95%]", "Resilience", "Queries", "Ar check"), rows)


def _beside_the_baseline(run: Run, model: str) -> Table:
    found = {comparison.gain.title: comparison for comparison in run.found(Comparison, model)}
    rows: list[tuple[str, ...]] = []
    for title in policy.required(run.settings, run.dataset, model).get(Kind.BASELINE, ()):
        if one := found.get(title):
            figures = map(str, (one.gain.estimate.count, one.candidate, one.baseline, one.gain.estimate))
            rows.append((title.removeprefix(policy.GAIN), *figures, run.status(model, title) or ""))
    return Table(("Decided rightly", "Texts", "Candidate", "Baseline", "Gain [95%]", "Check"), rows)
