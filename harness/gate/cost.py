"""The most texts that a run sends to one model. With a metered endpoint, that is the bill."""

from collections.abc import Collection

from harness.data.dataset import Dataset
from harness.data.groups import functionalities, groups
from harness.explain.lime import sample_count
from harness.gate import invariance, policy
from harness.gate.clean import ROWS_PER_CLASS
from harness.gate.evaluation import EXPLAINED_FLIPS, FLIP_SAMPLES
from harness.gate.groups import CLEAN_ROWS
from harness.gate.replay import read_examples
from harness.gate.samples import sample
from harness.gate.sanity import SANITY_TEXTS
from harness.scoring.scorer import PROBES
from harness.settings import Kind, Settings

_BESIDE_THE_BUDGET = 5  # for each attacked text: three for coverage, the closest candidate, and another model's flip


def most_queries(settings: Settings, dataset: Dataset, kinds: Collection[Kind]) -> int:
    """The ceiling that the ledger enforces: twice the plan, as a text is sent again if its batch failed."""
    total = 1 + 3 * PROBES + 2 * SANITY_TEXTS + int(dataset.rows.label.value_counts().clip(upper=ROWS_PER_CLASS).sum())
    each = settings.query_budget + _BESIDE_THE_BUDGET
    for goal in settings.goal if policy.ATTACKING.intersection(kinds) else ():
        examples, recipes = sample(dataset, goal, settings.examples, settings.seed), policy.recipes_for(goal, settings)
        total += len(recipes) * (len(examples) * each + 2 * EXPLAINED_FLIPS * FLIP_SAMPLES)
        total += sum(sample_count(e.text) for e in examples) if Kind.RESILIENCE in kinds else 0
        total += len(groups(dataset)) * settings.group_examples * len(recipes) * each if goal is settings.goal[0] else 0
    if Kind.GROUPS in kinds:
        total += len(groups(dataset)) * 2 * CLEAN_ROWS + (len(dataset) if functionalities(dataset) else 0)
    if Kind.INVARIANCE in kinds:
        each = 2 * invariance.STYLES * invariance.text_count(settings) + 4 * invariance.TRIES
        total += len(invariance.VARIATIONS) * each + 2 * invariance.TRIES * (invariance.BATCH + 2)
    if settings.replay:
        total += sum(1 + len(flips) for flips in read_examples(settings.replay).values())
    return 2 * total
