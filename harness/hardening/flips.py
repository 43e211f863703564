"""Adversarial training rows: valid flips of harmful and of benign texts."""

from dataclasses import dataclass
from itertools import cycle

from harness.attacks.recipe import Recipe
from harness.attacks.search.result import AttackResult, error_reasons
from harness.data.dataset import Dataset, Example
from harness.errors import ModelError
from harness.run.samples import sample
from harness.run.shards import attack_results
from harness.run.subject import Subject
from harness.run.workspace import Workspace
from harness.settings import Goal
from harness.text import apply


@dataclass(frozen=True)
class Row:
    text: str
    original: Example  # whose label it keeps
    recipe: str


def training_recipes(workspace: Workspace) -> list[Recipe]:
    """No training makes a model read what it cuts off, so `overflow` is used only where it is named."""
    return [recipe for recipe in workspace.recipes.chosen() if workspace.settings.recipe or recipe.name != "overflow"]


def adversarial_rows(subject: Subject, training: Dataset, turn: int = 0) -> list[Row]:
    """Each turn and recipe draws other texts, and half as many benign as harmful ones."""
    settings, rows = subject.settings, []
    for goal, count in ((Goal.EVADE, settings.examples), (Goal.FRAME, -(-settings.examples // 2))):
        for number, recipe in enumerate(
            recipe for recipe in training_recipes(subject.workspace) if recipe.serves(goal)
        ):
            seed = (settings.seed * 1000 + turn) * 1000 + number
            examples = sample(training, goal, count, seed)
            results = attack_results(subject, training, goal, recipe.name, examples)
            if errors := error_reasons(results):
                raise ModelError(f"{recipe.name} could not attack {subject.name}. {errors[0]}")
            pairs = zip(examples, results, strict=True)
            rows += [Row(result.adversarial, example, recipe.name) for example, result in pairs if result.adversarial]
            if not recipe.serves(Goal.FRAME):
                rows += _counterweights(results, sample(training, Goal.FRAME, count, seed), recipe.name)
    return rows


def _counterweights(results: list[AttackResult], benign: list[Example], recipe: str) -> list[Row]:
    """The same additions on benign texts. Without them, a model learns that harmless padding means abuse."""
    added = [result.edits for result in results if result.edits and all(e.start == e.end for e in result.edits)]
    rows = []
    for edits, example in zip(added, cycle(benign)):
        end = len(example.text)
        moved = [edit._replace(start=end, end=end) if edit.start else edit for edit in edits]
        rows.append(Row(apply(example.text, moved), example, recipe))
    return rows
