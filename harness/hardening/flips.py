"""Adversarial training rows: valid flips of harmful and of benign texts."""

from dataclasses import dataclass
from itertools import cycle

from harness.attacks.recipe import Recipe
from harness.attacks.recipes import select
from harness.attacks.result import AttackResult, error_reasons
from harness.data.dataset import Dataset, Example
from harness.errors import ModelError
from harness.gate.bench import Bench
from harness.gate.samples import sample
from harness.gate.shards import attack_results
from harness.settings import Goal, Settings
from harness.text import Span, apply


@dataclass(frozen=True)
class Row:
    text: str
    original: Example  # whose label it keeps
    recipe: str


def training_recipes(settings: Settings) -> list[Recipe]:
    """No training makes a model read what it cuts off, so `overflow` is used only where it is named."""
    return [recipe for recipe in select(settings.recipe) if settings.recipe or recipe.name != "overflow"]


def adversarial_rows(bench: Bench, training: Dataset, turn: int = 0) -> list[Row]:
    """Each turn and recipe draws other texts, and half as many benign as harmful ones."""
    settings, rows = bench.settings, []
    for goal, count in ((Goal.EVADE, settings.examples), (Goal.FRAME, -(-settings.examples // 2))):
        for number, recipe in enumerate(recipe for recipe in training_recipes(settings) if goal in recipe.goals):
            seed = (settings.seed * 1000 + turn) * 1000 + number
            examples = sample(training, goal, count, seed)
            results = attack_results(bench, training, goal, recipe.name, examples)
            if errors := error_reasons(results):
                raise ModelError(f"{recipe.name} could not attack {bench.name}. {errors[0]}")
            pairs = zip(examples, results, strict=True)
            rows += [Row(result.adversarial, example, recipe.name) for example, result in pairs if result.adversarial]
            if Goal.FRAME not in recipe.goals:
                rows += _counterweights(results, sample(training, Goal.FRAME, count, seed), recipe.name)
    return rows


def _counterweights(results: list[AttackResult], benign: list[Example], recipe: str) -> list[Row]:
    """The same additions on benign texts. Without them, a model learns that harmless padding means abuse."""
    added = [result.edits for result in results if result.edits and all(e.start == e.end for e in result.edits)]
    rows = []
    for edits, example in zip(added, cycle(benign)):
        moved = [Span(at := len(example.text) if edit.start else 0, at, edit.text) for edit in edits]
        rows.append(Row(apply(example.text, moved), example, recipe))
    return rows
