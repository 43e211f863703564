"""Our attacks beside TextAttack's, and LIME's guidance beside other rankings. Needs NLTK's stopwords and wordnet."""

import argparse
from collections import Counter
from functools import partial
from unittest import mock

import numpy as np

from benchmarks.workbench import TOXIC_BERT, harmful_texts, header, needs_the_extra, row, run, subject_for
from harness.attacks.edits.typos import Typo
from harness.attacks.recipe import Recipe
from harness.attacks.search.attempt import Attempt
from harness.attacks.search.result import Outcome
from harness.attacks.search.stock import DeepWordBug, run_stock
from harness.attacks.search.substitution import substitute
from harness.data.dataset import Example
from harness.explaining.estimate import Masker
from harness.run.jobs import AttackJob
from harness.run.subject import Subject
from harness.scheduler import Search


def restarted(attempt: Attempt) -> Search[None]:
    """Until the budget is spent, or ten starts in a row find nothing new. A repeated query is free."""
    idle = 0
    while idle < 10:
        remaining = attempt.remaining
        yield from run_stock(attempt)
        idle = idle + 1 if attempt.remaining == remaining else 0


class AnyEdit(DeepWordBug):
    def allows(self, old: str, new: str) -> bool:
        return True


def deletion_ranking(attempt: Attempt) -> Search[dict[str, float]]:
    masker = Masker(attempt.text)
    tried = attempt.rng.permutation(len(masker.words))[: attempt.budget // 2]
    margins = yield from attempt.measure(masker.texts(tried[:, None] != np.arange(len(masker.words))))
    return {masker.words[index]: attempt.margin - margin for index, margin in zip(tried, margins, strict=True)}


def random_order(attempt: Attempt) -> Search[dict[str, float]]:
    yield from ()
    return {word: attempt.rng.random() for word in Masker(attempt.text).words}


def outcomes(subject: Subject, recipe: Recipe, examples: list[Example], budget: int = 100) -> Counter[Outcome]:
    """A recipe's name seeds its search, so each variant runs under the name of the one that it varies."""
    with mock.patch.object(subject.workspace, "recipes", {recipe.name: recipe}):
        return Counter(result.outcome for result in run(subject, AttackJob(recipe.name, budget, seed=0), examples))


def survivors(counts: Counter[Outcome]) -> int:
    """A text that an attack finds no candidate for has survived it."""
    return counts[Outcome.HELD] + counts[Outcome.SKIPPED]


def peers(subject: Subject, dataset: str, examples: list[Example]) -> None:
    recipes, bug = subject.workspace.recipes, DeepWordBug.name
    variants = Recipe(bug, kinds=[DeepWordBug], search=restarted), Recipe(bug, kinds=[AnyEdit], search=run_stock)
    usual = (recipes[name] for name in ("typo", bug, "textattack:pruthi"))
    typos = [outcomes(subject, recipe, examples) for recipe in (*usual, *variants)]
    flips = [outcomes(subject, recipes[name], examples)[Outcome.FLIPPED] for name in ("synonym", "textattack:pwws")]
    row(subject.name, dataset, len(examples) - typos[0][Outcome.MISCLASSIFIED], *map(survivors, typos), *flips)


def rankings(subject: Subject, dataset: str, examples: list[Example]) -> None:
    for name, rank in (("LIME", Attempt.rank), ("deletion", deletion_ranking), ("random", random_order)):
        recipe = Recipe("typo", kinds=[Typo], search=partial(substitute, rank=rank))
        row(
            subject.name,
            dataset,
            name,
            *(survivors(outcomes(subject, recipe, examples, b)) for b in (25, 50, 100, 400)),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", nargs="+", default=["rf", "cnn", "lstm", "bert", TOXIC_BERT])
    parser.add_argument("--dataset", nargs="+", default=["davidson", "mhs"])
    parser.add_argument("--examples", type=int, default=200)
    parser.add_argument("--rankings", action="store_true", help="compare rankings rather than peers")
    arguments = parser.parse_args()
    if arguments.rankings:
        header("Model", "Texts", "Ranking", "Survivors at 25 queries", "50", "100", "400")
    else:
        needs_the_extra()
        typos = ("Survivors: typo", "DeepWordBug", "Pruthi", "DeepWordBug restarted", "DeepWordBug, any edit")
        header("Model", "Texts", "Caught", *typos, "Flips: synonym", "PWWS")
    for dataset in arguments.dataset:
        for model in arguments.model:
            compare = rankings if arguments.rankings else peers
            compare(subject_for(model, dataset), dataset, harmful_texts(dataset, arguments.examples))


if __name__ == "__main__":
    main()
