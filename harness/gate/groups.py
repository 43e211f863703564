"""Figures for parts of the dataset. A small part gets a sample of its own, since the main one has too few of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from harness.data.dataset import Dataset, Example
from harness.gate.estimate import share
from harness.gate.evaluation import Evaluation
from harness.gate.figure import Figure, more_texts
from harness.gate.findings import Group
from harness.gate.plan import draw
from harness.gate.robustness import WorstCase
from harness.gate.unedited import unit_of
from harness.run.jobs import ScoreJob
from harness.run.samples import sample
from harness.run.shards import as_decisions, attack_results, fill
from harness.settings import Goal

T = TypeVar("T")

UNEDITED_ROWS = 500
RECALL, FALSE_POSITIVES = "Recall for {}", "False-positive rate for {}"


def _reusing(known: dict[Example, T], examples: list[Example], run: Callable[[list[Example]], list[T]]) -> list[T]:
    """A result for each example: the main sample's where it has one."""
    extra = [example for example in examples if example not in known]
    found = known | dict(zip(extra, run(extra), strict=True))
    return [found[example] for example in examples]


def flagged_share(evaluation: Evaluation, part: Dataset, harmful: bool, title: str) -> Figure:
    examples = sample(part, Goal.EVADE if harmful else Goal.FRAME, UNEDITED_ROWS, evaluation.settings.seed)
    scores = _reusing(evaluation.unedited_scores, examples, partial(fill, evaluation.subject, ScoreJob()))
    flagged, errors = as_decisions(evaluation.subject, scores)
    remedy = more_texts(all_used=len(examples) < UNEDITED_ROWS)
    return Figure(evaluation.name, title, share([] if errors else flagged), unit_of(harmful), remedy, errors)


def group_attacks(evaluation: Evaluation, name: str) -> WorstCase:
    """Under the first goal."""
    settings, part = evaluation.settings, evaluation.plan.groups[name]
    goal = settings.goal[0]
    main, inside = evaluation.examples(goal), set(part.rows.text)
    # Both samples follow the same hash order, so the main one's share of the part starts the part's own.
    wanted = max(settings.group_examples, sum(example.text in inside for example in main))
    drawn = draw(part, goal, wanted, settings.seed, "--group-examples")
    attacks = []
    for attack in evaluation.worst_case(goal).attacks:
        run = partial(attack_results, evaluation.subject, part, goal, attack.recipe)
        results = _reusing(dict(zip(main, attack.results, strict=True)), drawn.examples, run)
        attacks.append(replace(attack, results=results, labels=[], explained=[], more=drawn.more))
    return WorstCase(attacks, name)


def group_figures(evaluation: Evaluation, name: str) -> Group:
    def measure() -> Group:
        part = evaluation.plan.groups[name]
        return Group(
            evaluation.name,
            name,
            flagged_share(evaluation, part, True, RECALL.format(name)),
            flagged_share(evaluation, part, False, FALSE_POSITIVES.format(name)),
            group_attacks(evaluation, name).ar,
        )

    return evaluation.record(("group", name), measure)
