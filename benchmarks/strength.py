"""Our attacks beside TextAttack's, and LIME's guidance beside other rankings. Needs NLTK's stopwords and wordnet."""

import argparse
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.workbench import TOXIC_BERT, bench_for, harmful_texts, header, row, run
from harness.attacks.search.attempt import Attempt
from harness.attacks.search.guidance import lime_guidance
from harness.attacks.recipe import Recipe
from harness.attacks.recipes import find
from harness.attacks.search.result import Outcome
from harness.attacks.search.substitution import substitute
from harness.data.dataset import Example
from harness.explaining.estimate import Masker
from harness.run.subject import Subject
from harness.run.jobs import Attack
from harness.scheduler import Search


def restarted(recipe: Recipe) -> Recipe:
    """Until the budget is spent, or ten starts in a row find nothing new. A repeated query is free."""

    def search(attempt: Attempt) -> Search[None]:
        idle = 0
        while idle < 10:
            remaining = attempt.remaining
            yield from recipe.search(attempt)
            idle = idle + 1 if attempt.remaining == remaining else 0

    return replace(recipe, search=search)


def deletion_ranking(attempt: Attempt) -> Search[dict[str, float]]:
    masker = Masker(attempt.text)
    tried = attempt.rng.permutation(len(masker.words))[: attempt.budget // 2]
    margins = yield from attempt.measure(masker.texts(tried[:, None] != np.arange(len(masker.words))))
    return {masker.words[index]: attempt.margin - margin for index, margin in zip(tried, margins, strict=True)}


def random_order(attempt: Attempt) -> Search[dict[str, float]]:
    yield from ()
    return {word: attempt.rng.random() for word in Masker(attempt.text).words}


def outcomes(subject: Subject, recipe: Recipe, examples: list[Example], budget: int = 100) -> Counter[Outcome]:
    return Counter(result.outcome for result in run(subject, Attack(recipe, budget, seed=0), examples))


def survivors(counts: Counter[Outcome]) -> int:
    """A text that an attack finds no candidate for has survived it."""
    return counts[Outcome.HELD] + counts[Outcome.SKIPPED]


def peers(subject: Subject, dataset: str, examples: list[Example]) -> None:
    bug = find("textattack:deepwordbug")
    unruled = replace(bug, valid=lambda _old, _new: True)
    typos = [
        outcomes(subject, r, examples) for r in (find("typo"), bug, find("textattack:pruthi"), restarted(bug), unruled)
    ]
    flips = [outcomes(subject, find(name), examples)[Outcome.FLIPPED] for name in ("synonym", "textattack:pwws")]
    row(subject.name, dataset, len(examples) - typos[0][Outcome.MISCLASSIFIED], *map(survivors, typos), *flips)


def rankings(subject: Subject, dataset: str, examples: list[Example]) -> None:
    for name, rank in (("LIME", lime_guidance), ("deletion", deletion_ranking), ("random", random_order)):
        recipe = replace(find("typo"), search=partial(substitute, rank=rank))
        row(subject.name, dataset, name, *(survivors(outcomes(subject, recipe, examples, b)) for b in (25, 50, 100, 400)))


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
        typos = ("Survivors: typo", "DeepWordBug", "Pruthi", "DeepWordBug restarted", "DeepWordBug, any edit")
        header("Model", "Texts", "Caught", *typos, "Flips: synonym", "PWWS")
    for dataset in arguments.dataset:
        for model in arguments.model:
            compare = rankings if arguments.rankings else peers
            compare(bench_for(model, dataset), dataset, harmful_texts(dataset, arguments.examples))


if __name__ == "__main__":
    main()
