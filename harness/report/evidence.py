"""The attachments that back each finding."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

from harness.attacks.search.result import Outcome
from harness.gate.checks.invariance import Invariance
from harness.gate.findings import Comparison, Group, Unedited
from harness.gate.record import Record
from harness.gate.robustness import Attack, Explainability, WorstCase
from harness.report import charts, table
from harness.report.templating import render
from harness.settings import Settings

SHOWN_FLIPS = 30


class Attachment(NamedTuple):
    name: str
    content: str | bytes  # HTML or PNG


def of_finding(finding: object, settings: Settings) -> Iterator[Attachment]:
    """Nothing, for what is not a finding."""
    match finding:
        case Unedited():
            yield Attachment("Figures, overall and for each class", render("unedited.html", unedited=finding))
            yield Attachment("ROC and decisions", charts.roc_and_confusion(finding))
        case Attack():
            flips = [result for result in finding.results if result.outcome is Outcome.FLIPPED]
            page = render("attack.html", attack=finding, flips=[] if settings.hide_texts else flips[:SHOWN_FLIPS])
            yield Attachment("Outcomes and flipped examples", page)
        case Invariance() if finding.shrunk and not settings.hide_texts:
            yield Attachment("The simplest example", render("shrunk.html", texts=finding.shrunk))
        case Comparison():
            rows = [("candidate", finding.candidate, None), ("baseline", finding.baseline, None)]
            yield Attachment("Both models", charts.intervals("Texts decided rightly", {"share, 95% interval": rows}))
        case WorstCase():
            yield Attachment(
                "Survivors against queries spent", charts.survivors(finding.attacks, settings.query_budget)
            )


def ar_charts(record: Record) -> Iterator[tuple[str, bytes]]:
    """One for each goal that was attacked."""
    settings = record.settings
    for goal in settings.goal:
        series: dict[str, Sequence[charts.Row]] = {}
        for model in settings.model:
            attacks = record.attacks(model, goal)
            rows = [(one.recipe, one.ar.estimate, settings.for_model(model, one.recipe).min_ar) for one in attacks]
            if worst := record.worst_case(model, goal):
                rows.append(("worst case", worst.ar.estimate, settings.for_model(model).min_ar))
            series[model] = rows
        if any(series.values()):
            yield f"Ar for each recipe ({goal})", charts.intervals("Ar, with its 95% interval", series)


def of_record(record: Record) -> Iterator[Attachment]:
    settings = record.settings
    yield from starmap(Attachment, ar_charts(record))
    yield Attachment("Figures", render("overview.html", record=record, table=table))
    for model in settings.model:
        if groups := sorted(record.found(Group, model), key=lambda group: group.name):
            floors = settings.for_model(model)
            series = {
                "recall": [(g.name, g.recall.estimate, floors.min_group_recall) for g in groups],
                "false-positive rate": [
                    (g.name, g.false_positive_rate.estimate, floors.max_group_false_positive_rate) for g in groups
                ],
                "worst-case Ar": [(g.name, g.ar.estimate, floors.min_group_ar) for g in groups],
            }
            yield Attachment(f"Groups in {model}", charts.intervals("Groups, with 95% intervals", series))
    for model in () if settings.hide_texts else settings.model:
        goal = settings.goal[0]
        words = [found.leaned_on for found in record.found(Explainability, model) if found.goal is goal]
        edits = _commonest_edits(record.attacks(model, goal))
        if any(words) or edits:
            yield Attachment(f"What to fix in {model}", render("fixes.html", leaned_on=[*words, []][0], edits=edits))


def _commonest_edits(attacks: list[Attack]) -> list[tuple[str, int, list[tuple[str, int]]]]:
    by_word: dict[str, Counter[str]] = defaultdict(Counter)
    for result in (result for attack in attacks for result in attack.results):
        for start, end, new, _ in result.edits:
            by_word[result.text[start:end].lower()][new] += 1
    ranked = sorted(by_word.items(), key=lambda item: -item[1].total())[:15]
    return [(word, replacements.total(), replacements.most_common(4)) for word, replacements in ranked]
