"""The gate's work for each text beside the method as published, and its share of the machine's matrix rate."""

import argparse
import os
import tempfile
from collections.abc import Iterable
from statistics import fmean
from typing import Any
from unittest import mock

import numpy as np

from benchmarks import throughput
from benchmarks.reference import plain, stock_attacks, stock_lime
from benchmarks.workbench import harmful_texts, header, needs_the_extra, row, run, subject_for, timed
from harness.attacks.judging.judge import rewording
from harness.attacks.search.stock import edits_between
from harness.data.dataset import Example
from harness.explaining.estimate import Explanation, Masker, closeness, fit
from harness.run.jobs import AttackJob, ExplainJob
from harness.run.subject import Subject

RECIPES = ("typo", "synonym")
# The reference takes half a minute for a tweet on DistilBERT, and over a minute for a comment.
TEXTS = {("bert", "davidson"): 12, ("bert", "mhs"): 5}
SMALL_MODEL_TEXTS = 50


def mean_doe(explanations: Iterable[Explanation]) -> str:
    return f"{fmean(doe for explanation in explanations if (doe := explanation.doe) is not None):.3f}"


def on_the_same_samples(subject: Subject, text: str, asked: list[str]) -> tuple[float, Any]:
    masker = Masker(text)
    masks = np.array([[word in kept for word in masker.words] for kept in (set(Masker(one).words) for one in asked)])

    def explain() -> Any:
        rows = subject.scorer.draft(masker.texts(masks))
        return fit(masks, subject.scorer.rule.of_predicted_class(rows[0], rows), closeness(masks.mean(axis=1)))

    return timed(explain)


def is_valid(subject: Subject, name: str, text: str, changed: str | None) -> bool:
    """A stock attack's success, by the edit limit, the rule and the judge of our recipe."""
    recipe, tools = subject.workspace.recipes[name], subject.workspace.tools
    edits = edits_between(text, changed or text, name)
    return recipe.editor(tools).allows(text, edits) and (
        not recipe.judged or subject.judge.accepts([rewording(text, edits, True, tools.phrasing)])[0]
    )


def ours(subject: Subject, warm_up: Example, examples: list[Example]) -> list[tuple[float, Any]]:
    """The seconds and results of DoE, `typo` and `synonym`, with the models loaded and nothing else known."""
    jobs = [ExplainJob(seed=0), *(AttackJob(recipe, 100, seed=0) for recipe in RECIPES)]
    subject.judge.agrees([(warm_up.text, True)])
    subject.judge.opinions.clear()
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, LIMEGATE_CACHE_DIR=empty):
        subject.judge.scorer.score([warm_up.text])
        for job in jobs:
            run(subject, job, [warm_up, Example("What a terrible car", 0, True)])  # these words have synonyms
        return [timed(run, subject, job, examples) for job in jobs]


def compare(model: str, dataset: str, count: int) -> None:
    subject, (warm_up, *examples) = subject_for(model, dataset), harmful_texts(dataset, count + 1)
    classify, texts = plain(subject), [example.text for example in examples]
    attack = stock_attacks(subject, classify)
    attack(warm_up.text)
    lime_time, stock = timed(lambda: [stock_lime(classify, text) for text in texts])
    attack_time, successes = timed(lambda: [attack(text) for text in texts])
    reference, claimed = lime_time + attack_time, sum(any(pair) for pair in successes)
    valid = sum(
        any(is_valid(subject, name, text, changed) for name, changed in zip(RECIPES, pair, strict=True))
        for text, pair in zip(texts, successes, strict=True)
    )
    for draft in dict.fromkeys([subject.scorer.model.draft_precision, None]):
        subject.scorer.model.draft_precision = draft
        seconds, (explained, *attacked) = zip(*ours(subject, warm_up, examples), strict=True)
        flipped = sum(any(result.adversarial for result in results) for results in zip(*attacked, strict=True))
        same = [on_the_same_samples(subject, text, asked) for text, (_, asked) in zip(texts, stock, strict=True)]
        error = max(np.abs(weights - one.weights).max() for (_, weights), (one, _) in zip(same, stock, strict=True))
        row(
            f"{model}, {(draft or 'float32').removeprefix('torch.')}",
            f"{count} {dataset}",
            f"{1000 * reference / count:,.0f}",
            " + ".join(f"{1000 * part / count:,.0f}" for part in seconds),
            f"{reference / sum(seconds):.1f}×",
            f"{mean_doe(one for one, _ in stock)}, {mean_doe(explained)}",
            f"{valid} of {claimed}, {flipped}",
            f"{lime_time / sum(spent for spent, _ in same):.1f}×",
            f"{error:.4f}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", nargs="+", default=["bert", "rf", "cnn", "lstm"])
    parser.add_argument("--dataset", nargs="+", default=["davidson", "mhs"])
    parser.add_argument("--examples", type=int)
    arguments = parser.parse_args()
    needs_the_extra()
    times = "Reference, ms a text", "Ours: DoE + typo + synonym", "Ratio"
    results = "DoE: stock, ours", "Valid flips: stock, ours", "LIME on the same samples", "Largest weight error"
    header("Model", "Texts", *times, *results)
    for model in arguments.model:
        for dataset in arguments.dataset:
            compare(model, dataset, arguments.examples or TEXTS.get((model, dataset), SMALL_MODEL_TEXTS))
    if "bert" in arguments.model:
        throughput.main()


if __name__ == "__main__":
    main()
