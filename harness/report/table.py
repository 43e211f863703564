"""The run at a glance. The terminal, summary.md and the Allure report all show these rows."""

from harness.gate.findings import Clean, Explainability, Judgement
from harness.gate.verdict import Run
from harness.settings import Kind

HEADER = ("Recipe", "Attacked", "Flipped", "Ar [95%]", "Resilience", "Queries", "Ar check")


def headline(run: Run, model: str) -> str:
    parts = []
    for clean in run.found(Clean, model):
        parts += [f"recall {clean.caught}", f"false-positive rate {clean.false_alarms}"]
        parts += [f"{clean.cut} of {clean.accuracy.count} texts cut at the serving length"] if clean.cut else []
    for explained in run.found(Explainability, model):
        goal = f" ({explained.goal})" if len(run.settings.goal) > 1 else ""
        parts += [f"DoE {explained.doe:.3f}{goal}"] if explained.doe is not None else []
    for judged in run.found(Judgement, model):
        agreement = judged.agreement.value
        parts.append(
            f"judge {judged.judge}" + (f" agrees with {agreement:.0%} of labels" if agreement is not None else "")
        )
    return "; ".join(parts)


def comparisons(run: Run, model: str) -> list[str]:
    """How the model stands against the baseline, also where that passes."""
    titles = run.required.get(Kind.BASELINE, [])
    return [check.sentence for check in run.checks if check.model == model and check.title in titles]


def rows(run: Run, model: str) -> list[tuple[str, ...]]:
    status = {check.title: check.status.value for check in run.checks if check.model == model}
    doe = {found.goal: found for found in run.found(Explainability, model)}
    table = []
    for goal in run.settings.goal:
        suffix = f" ({goal})" if len(run.settings.goal) > 1 else ""
        for attack in run.attacks(model, goal):
            resilience = attack.resilience(doe[goal]).estimate.value if goal in doe else None
            shown = "n/a" if resilience is None else f"{resilience:.2f}"
            table.append((attack.recipe + suffix, attack.ar, shown, f"{attack.queries:,}"))
        if worst := run.worst_case(model, goal):
            table.append(("worst case" + suffix, worst.ar, "", ""))
    return [
        (name, str(ar.estimate.count), str(ar.estimate.misses), str(ar.estimate), *rest, status.get(ar.title, ""))
        for name, ar, *rest in table
    ]
