"""Our LIME beside the `lime` package, and --explainer lime. These need the extra `paper`."""

import numpy as np
import pytest
import toys
from lime.lime_text import LimeTextExplainer
from test_lime import LONG, explained, logistic

from harness import evaluate, explain
from harness.explaining.estimate import Masker, closeness, fit
from harness.text import words


def stock(text, samples):
    """The package's weights in the order of the words, and the texts that it asked about."""
    asked = []

    def classify(texts):
        asked.extend(texts)
        return np.column_stack([1 - logistic(texts), logistic(texts)])

    explainer = LimeTextExplainer(split_expression=lambda text: [w.text for w in words(text)], random_state=0)
    weights = dict(explainer.explain_instance(text, classify, num_features=1000, num_samples=samples).as_list())
    return np.array([weights[word] for word in Masker(text).words]), asked


def test_same_samples_give_the_packages_weights():
    expected, asked = stock(LONG, 800)
    masker = Masker(LONG)
    masks = np.array([[word in Masker(text).words for word in masker.words] for text in asked])
    assert masker.texts(masks) == asked
    assert fit(masks, logistic(asked), closeness(masks.mean(axis=1))) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("text", "tolerance"), [("you stupid idiot", 0.01), (LONG, 0.06)])
def test_few_samples_estimate_the_packages_5000(text, tolerance):
    assert explained(text, logistic).weights == pytest.approx(stock(text, 5000)[0], abs=tolerance)


def test_explainer_lime_gives_the_packages_own_weights():
    assert list(explain(logistic, LONG, explainer="lime").weights.values()) == pytest.approx(stock(LONG, 5000)[0])


def test_explainer_lime_takes_our_words():
    """The package alone would take the mention for the word, and would raise on a text without any."""
    weights = explain(
        lambda texts: [0.2 + 0.7 * (" idiot" in t) for t in texts], "@idiot you are an idiot", explainer="lime"
    )
    assert weights.weights == pytest.approx({"you": 0, "are": 0, "an": 0, "idiot": 0.7}, abs=0.01)
    assert explain(logistic, "?!", explainer="lime").weights == {}
    assert explain(lambda texts: [0.7] * len(texts), LONG, explainer="lime").doe == 0


def test_gate_takes_doe_from_the_package_and_stays_under_its_ceiling():
    options = {"recipe": "masking", "check": ["ar", "resilience"], "examples": 5}
    own, stock = (
        evaluate(toys.keyword, toys.posts(), explainer=one, **options).to_dict() for one in ("limegate", "lime")
    )
    assert stock["policy"]["explainer"] == "lime"
    assert stock["models"][0]["doe"] == pytest.approx(1 / 11, abs=0.01)
    assert stock["models"][0]["queries"] > own["models"][0]["queries"] + 5 * 1000
