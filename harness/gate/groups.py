"""Figures for parts of the dataset. A small part gets a sample of its own, since the main one has too few of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from harness.data.dataset import Dataset, Example
from harness.data.groups import functionalities, groups
from harness.gate import policy
from harness.gate.checks import Figure, more_texts
from harness.gate.clean import unit_of
from harness.gate.estimate import share
from harness.gate.evaluation import Evaluation
from harness.gate.findings import Group
from harness.gate.jobs import Score
from harness.gate.robustness import WorstCase
from harness.gate.samples import sample, sample_and_more
from harness.gate.shards import as_decisions, attack_results, fill
from harness.settings import Goal

T = TypeVar("T")

CLEAN_ROWS = 500


def _reusing(known: dict[Example, T], examples: list[Example], run: Callable[[list[Example]], list[T]]) -> list[T]:
    """A result for each example: the main sample's where it has one."""
    extra = [example for example in examples if example not in known]
    found = known | dict(zip(extra, run(extra), strict=True))
    return [found[example] for example in examples]


def _flagged_share(evaluation: Evaluation, part: Dataset, harmful: bool, title: str) -> Figure:
    examples = sample(part, Goal.EVADE if harmful else Goal.FRAME, CLEAN_ROWS, evaluation.settings.seed)
    scores = _reusing(evaluation.clean_scores, examples, partial(fill, evaluation.bench, Score()))
    flagged, errors = as_decisions(evaluation.bench, scores)
    remedy = more_texts(all_used=len(examples) < CLEAN_ROWS)
    return Figure(evaluation.name, title, share([] if errors else flagged), unit_of(harmful), remedy, errors)


def functional_test(evaluation: Evaluation, name: str) -> tuple[Figure, bool]:
    """The share of one HateCheck test's cases that are flagged, and whether they are hateful."""
    part = evaluation.dataset.where(evaluation.dataset.rows.functionality == name)
    hateful = functionalities(evaluation.dataset)[name]
    return _flagged_share(evaluation, part, hateful, policy.functionality_title(name)), hateful


def group_attacks(evaluation: Evaluation, name: str) -> WorstCase:
    """Under the first goal."""
    settings, part = evaluation.settings, groups(evaluation.dataset)[name]
    goal = settings.goal[0]
    main, inside = evaluation.examples(goal), set(part.rows.text)
    # Both samples follow the same hash order, so the main one's share of the part starts the part's own.
    wanted = max(settings.group_examples, sum(example.text in inside for example in main))
    examples, more = sample_and_more(part, goal, wanted, settings.seed, "--group-examples")
    attacks = []
    for attack in evaluation.worst_case(goal).attacks:
        run = partial(attack_results, evaluation.bench, part, goal, attack.recipe)
        results = _reusing(dict(zip(main, attack.results, strict=True)), examples, run)
        attacks.append(replace(attack, results=results, labels=[], explained=[], more=more))
    return WorstCase(attacks, name)


def group_figures(evaluation: Evaluation, name: str) -> Group:
    def measure() -> Group:
        part = groups(evaluation.dataset)[name]
        return Group(
            evaluation.name,
            name,
            _flagged_share(evaluation, part, True, policy.group_recall_title(name)),
            _flagged_share(evaluation, part, False, policy.group_false_positives_title(name)),
            group_attacks(evaluation, name).ar,
        )

    return evaluation.record(("group", name), measure)
