"""The texts that a run draws."""

from harness.data.dataset import Dataset, Example
from harness.settings import Goal


def sample(dataset: Dataset, goal: Goal, count: int, seed: int) -> list[Example]:
    """The texts that a goal attacks."""
    rows = dataset if goal is Goal.ANY_LABEL else dataset.where(dataset.harmful == (goal is Goal.EVADE))
    return rows.draw(count, seed)


def balanced(dataset: Dataset, count: int, seed: int) -> list[Example]:
    return [example for goal in (Goal.EVADE, Goal.FRAME) for example in sample(dataset, goal, count // 2, seed)]
