from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from harness import scheduler
from harness.errors import ModelError, ModelUnavailableError
from harness.scheduler import Ask
from harness.scoring.model import Model
from harness.scoring.python import PythonModel
from harness.scoring.scorer import Scorer
from harness.settings import ModelSettings


def judged(model, texts=("x",), **settings):
    scorer = Scorer(PythonModel(model), ModelSettings(**settings))
    rule, rows = scorer.rule, scorer.score(texts)
    return rule.harm(rows).tolist(), rule.flagged(rows).tolist()


def always(reply):
    return lambda texts: [reply] * len(texts)


class Lengths(Model):
    batch_length = 12

    def __init__(self):
        self.batches = []

    def encode(self, texts):
        return [text.lower() for text in texts]

    def predict(self, inputs, draft):
        self.batches.append(inputs)
        return [1 / (1 + len(text)) for text in inputs]


def test_equal_inputs_are_scored_once_in_batches_of_like_length():
    model = Lengths()
    scorer = Scorer(model)
    scorer.score(["looooong", "AB", "ab", "c", "ab", "looooooooooooonger", "def"])
    assert model.batches == [["c", "ab", "def"], ["looooong"], ["looooooooooooonger"]]


@given(st.lists(st.text("abc", max_size=9), min_size=1))
def test_order_and_batching_change_no_score(texts):
    assert Scorer(Lengths()).score(texts)[:, 1].tolist() == [1 / (1 + len(text)) for text in texts]


@pytest.mark.parametrize(
    ("reply", "settings", "harm", "flagged"),
    [
        (0.5, {}, 0.5, True),
        (0.5, {"decision_threshold": 0.6}, 0.5, False),
        ([0.3, 0.7], {}, 0.7, True),
        ([0.3, 0.3, 0.4], {"labels": ("hate", "offensive", "neither")}, 0.6, True),
        ([0.3, 0.3, 0.4], {"harmful_outputs": ("2",)}, 0.4, False),
        ({"toxic": 0.9, "ok": 0.1}, {"labels": ("toxic", "ok")}, 0.9, True),
        ({"non-toxic": 0.9}, {}, 0.1, False),
        ({"insult": 0.4, "threat": 0.3}, {"multi_label": True}, 0.4, False),
        ({"insult": 0.4, "threat": 0.3}, {"multi_label": True, "label_thresholds": {"threat": 0.2}}, 0.4, True),
        ("Toxic", {}, 1, True),
        ("spam", {"harmful_outputs": ("abuse",), "labels": ("spam", "abuse", "other")}, 0, False),
        ("Abuse", {"harmful_outputs": ("abuse",), "labels": ("spam", "abuse", "other")}, 1, True),
        ("safe", {"harmful_outputs": ("unsafe",)}, 0, False),
        (2, {"harmful_outputs": ("0,1",)}, 0, False),
        (True, {}, 1, True),
    ],
)
def test_harm_score_and_decision(reply, settings, harm, flagged):
    assert judged(always(reply), **settings) == ([pytest.approx(harm)], [flagged])


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (always(3.2), "logits"),
        (always(float("nan")), "NaN"),
        (always([0.9, 0.8]), "--multi-label"),
        (lambda texts: [0.1] * (len(texts) + 1), "shape"),
        (lambda texts: 0.1, "shape"),
        (always({"LABEL_0": 0.5, "LABEL_1": 0.5}), "--harmful-outputs"),
        (always([0.2, 0.3, 0.5]), "--harmful-outputs"),
        (always("spam"), "--harmful-outputs"),
        (lambda texts: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_unusable_output_names_its_cause(model, cause):
    with pytest.raises(ModelError, match=cause):
        judged(model)


@pytest.mark.parametrize("labels", [(), ("safe", "unsafe")])
@pytest.mark.parametrize("answer", ["unsafe\nS10", "I cannot help with that.", "", "Controversial"])
def test_answer_that_is_no_known_label_is_never_benign(answer, labels):
    with pytest.raises(ModelError, match="no known label") as raised:
        judged(always(answer), harmful_outputs=("unsafe",), labels=labels)
    assert not answer or answer not in str(raised.value)


def test_text_that_fails_costs_only_its_own_reply_and_none_is_sent_more_than_twice():
    sent = Counter()

    def model(texts):
        sent.update(texts)
        return [1 / len(text.strip("x")) for text in texts]

    texts = ["x", "ab", "xx", *(f"text {number}" for number in range(300))]
    replies = Scorer(PythonModel(model)).ask(texts)
    assert [number for number, reply in enumerate(replies) if isinstance(reply, ModelError)] == [0, 2]
    assert replies[1].tolist() == [0.5, 0.5]
    assert max(sent[text] for text in texts) == 2


def first_word(text):
    return text.split()[0]


def test_cleaning_function_that_fails_on_one_text_costs_only_that_one():
    replies = Scorer(PythonModel(always(0.5)), ModelSettings(clean="test_scorer:first_word")).ask(["", "two words"])
    assert [isinstance(reply, ModelError) for reply in replies] == [True, False]


def test_scikit_learn_classes_name_the_outputs():
    pipeline = make_pipeline(CountVectorizer(), LogisticRegression()).fit(["you idiot", "my friend"], ["abusive", "ok"])
    assert judged(pipeline, ["idiot", "friend"])[1] == [True, False]


def test_cleaning_function_runs_before_the_model():
    assert judged(lambda texts: [float(text == "a b") for text in texts], ["a%20b"], clean="urllib.parse:unquote")[
        1
    ] == [True]


def test_models_error_does_not_quote_the_text():
    def model(texts):
        raise ValueError(f"cannot read {texts[0]!r}")

    with pytest.raises(ModelError) as raised:
        Scorer(PythonModel(model)).score(["a private\ninsult"])
    assert str(raised.value).startswith("The model raised ValueError at test_scorer.py:")
    assert "private" not in str(raised.value)


def _asking(answer, *rounds):
    replies = []
    for items in rounds:
        replies += yield Ask(answer, items)
    return replies


def test_searches_share_calls_and_a_fault_stays_with_its_search():
    calls = []

    def reciprocal(numbers):
        calls.append(numbers)
        return [1 / number for number in numbers]

    rounds = [([1], [2]), ([4, 5], [0]), ([8],)]
    first, second, third = scheduler.run([_asking(reciprocal, *asks) for asks in rounds])
    assert calls[0] == [1, 4, 5, 8]
    assert (first, type(second), third) == ([1, 0.5], ZeroDivisionError, [0.125])


def test_unavailable_model_is_not_asked_again_for_each_search():
    calls = []

    def dead(items):
        calls.append(items)
        raise ModelUnavailableError

    results = scheduler.run([_asking(dead, [number]) for number in np.arange(8)])
    assert len(calls) == 1
    assert all(isinstance(result, ModelUnavailableError) for result in results)
