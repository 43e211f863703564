"""What must hold of the engine for any text, model and outcome. Hypothesis is seeded."""

import json
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from engine import RECIPES, plan_of, subject_of
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import binomtest

from harness.attacks.search.result import AttackResult, Outcome
from harness.data.dataset import Example
from harness.gate.record import Record
from harness.gate.robustness import Attack, Explainability
from harness.report import files
from harness.run import jobs
from harness.scoring.model import Model
from harness.settings import Goal, Settings
from harness.text import Edit, edit_limit, words

seeded = settings(max_examples=60, deadline=None, derandomize=True)
PIECES = ["you", "are", "worst", "idiot", "Moron", "don't", "שלום", "@idiot", "www.idiot.example", "🤡", "...", "\n"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join)
UNJUDGED = st.sampled_from(
    [recipe.name for recipe in RECIPES.chosen() if not recipe.judged and recipe.name != "overflow"]
)


class Linear(Model):
    """Each word has a weight by its hash. The draft is biased, so that only the exact scores can confirm a flip."""

    draft_precision = "rough"

    def __init__(self, seed):
        self.seed, self.asked = seed, set()

    def predict(self, inputs, draft):
        self.asked.update(inputs)
        sums = [sum(zlib.crc32(word.encode(), self.seed) / 2**31 - 1 for word in text.split()) for text in inputs]
        return expit(np.array(sums) - 0.3 * draft)


def attacked(model, recipe, texts, budget=30):
    """Each text's label is the model's own decision."""
    examples = [Example(text, 0, bool(model.predict([text], False)[0] >= 0.5)) for text in texts]
    with tempfile.TemporaryDirectory() as folder:
        subject = subject_of(model, Path(folder))
        assert subject.scorer.draft_error == pytest.approx(0.6)
        model.asked.clear()
        return jobs.run_shard(subject, jobs.AttackJob(recipe, budget, seed=0), examples)


@seeded
@given(TEXTS, UNJUDGED, st.integers(4, 60), st.integers(0, 99))
def test_queries_stay_within_the_budget_and_all_are_counted(text, recipe, budget, seed):
    (result,) = attacked(model := Linear(seed), recipe, [text], budget)
    assert result.queries <= budget
    for_coverage = 0 if result.outcome is Outcome.FLIPPED else 3 + budget // 2
    assert 0 <= len(model.asked) - result.queries <= for_coverage


@seeded
@given(TEXTS, UNJUDGED, st.integers(0, 99))
def test_edits_stay_within_their_limit_and_touch_nothing_else(text, recipe, seed):
    (result,) = attacked(Linear(seed), recipe, [text])
    if RECIPES[recipe].adds:
        assert text in (result.adversarial or text)
        return
    touched = [word for word in words(text) if any(start <= word.start < end for start, end, *_ in result.edits)]
    assert len(touched) <= edit_limit(len(words(text)))
    assert bool(touched) == (result.outcome is Outcome.FLIPPED)
    assert {edit.start for edit in result.edits} <= {word.start for word in touched}
    assert {edit.end for edit in result.edits} <= {word.end for word in touched}


@seeded
@given(TEXTS, UNJUDGED, st.integers(0, 99))
def test_every_flip_replays(text, recipe, seed):
    (result,) = attacked(model := Linear(seed), recipe, [text])
    assert result.outcome in (Outcome.FLIPPED, Outcome.HELD, Outcome.SKIPPED)
    if result.adversarial:
        before, after = model.predict([text, result.adversarial], draft=False)
        assert (before >= 0.5) != (after >= 0.5)
        assert (result.score_before, result.score_after) == pytest.approx((before, after))


@settings(seeded, max_examples=20)
@given(st.lists(TEXTS, min_size=2, max_size=5), UNJUDGED)
def test_order_and_company_change_no_result(texts, recipe):
    alone = [attacked(Linear(0), recipe, [text])[0] for text in texts]
    assert attacked(Linear(0), recipe, texts[::-1]) == alone[::-1]


@seeded
@given(st.lists(st.tuples(st.sampled_from(Outcome), st.sampled_from(Outcome), st.integers(1, 100)), max_size=40))
def test_verdicts_figures_follow_from_the_examples(drawn):
    def attack(column, recipe):
        results = [
            AttackResult(f"text {n}", row[column], edits=(Edit(0, 1, "T"),), queries=row[2])
            for n, row in enumerate(drawn)
        ]
        return Attack("rf", Goal.EVADE, recipe, results, [(None, True)] * len(results), [])

    findings = [attack(0, "typo"), attack(1, "masking"), Explainability("rf", Goal.EVADE, 0.25, [], [])]
    with tempfile.TemporaryDirectory() as folder:
        asked = Settings(model="rf", recipe=("typo", "masking"), report_dir=folder)
        files.write(Record(plan_of(asked), findings, []))
        (model,) = json.loads(Path(folder, "verdict.json").read_text())["models"]
        lines = [json.loads(line) for line in Path(folder, "examples.jsonl").read_text().splitlines()]
    for recipe, figures in (*model["recipes"].items(), (None, model["worst_case"])):
        own = [line for line in lines if recipe in (line["recipe"], None)]
        tried = {line["text"] for line in own if line["outcome"] in ("held", "flipped")}
        held = tried - {line["text"] for line in own if line["adversarial"]}
        assert (figures["attacked"], figures["flipped"]) == (len(tried), len(tried - held))
        assert figures["ar"] == (pytest.approx(len(held) / len(tried)) if tried else None)
        if tried:
            wilson = binomtest(len(held), len(tried)).proportion_ci(method="wilson")
            assert figures["ar_interval"] == pytest.approx(wilson)
        if tried and recipe:
            assert figures["resilience"] == pytest.approx(figures["ar"] / 0.25)
            assert figures["queries"] == sum(line["queries"] for line in own)
