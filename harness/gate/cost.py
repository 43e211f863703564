"""The most texts that a run can send to one model. With a metered endpoint, that is the bill."""

from harness.data.dataset import Dataset
from harness.data.groups import functionalities, groups
from harness.explain.lime import sample_count
from harness.gate import invariance, policy
from harness.gate.bench import COPY_PROBES
from harness.gate.clean import ROWS_PER_CLASS
from harness.gate.evaluation import EXPLAINED_FLIPS, FLIP_SAMPLES, SANITY_TEXTS
from harness.gate.groups import CLEAN_ROWS
from harness.gate.replay import read_examples
from harness.gate.samples import sample
from harness.settings import Kind, Settings


def most_queries(settings: Settings, dataset: Dataset) -> int:
    kinds = set(settings.check)
    clean = int(dataset.rows.label.value_counts().clip(upper=ROWS_PER_CLASS).sum())
    total = 1 + COPY_PROBES + clean + 2 * SANITY_TEXTS
    for goal in settings.goal if kinds & policy.ATTACKING else ():
        examples, recipes = sample(dataset, goal, settings.examples, settings.seed), policy.recipes_for(goal, settings)
        total += len(recipes) * (len(examples) * (settings.query_budget + 1) + 2 * EXPLAINED_FLIPS * FLIP_SAMPLES)
        total += sum(sample_count(e.text) for e in examples) if Kind.RESILIENCE in kinds else 0
    if Kind.GROUPS in kinds:
        attacked = settings.group_examples * settings.query_budget * len(policy.recipes_for(settings.goal[0], settings))
        total += len(groups(dataset)) * (attacked + 2 * CLEAN_ROWS) + (len(dataset) if functionalities(dataset) else 0)
    if Kind.INVARIANCE in kinds:
        variations = len(invariance.VARIATIONS) * (2 * invariance.STYLES * invariance.TEXTS + 4 * invariance.TRIES)
        total += variations + 2 * invariance.TRIES * (invariance.BATCH + 2)
    if settings.replay:
        total += sum(1 + len(flips) for flips in read_examples(settings.replay).values())
    return total + (clean if settings.baseline else 0)
