import numpy as np
import pytest

from harness import scheduler
from harness.explaining.estimate import Explanation, explain
from harness.scoring.python import PythonModel
from harness.scoring.scorer import Scorer
from harness.seeds import generator
from harness.settings import ModelSettings
from harness.text import words

EFFECTS = {"idiot": 3.0, "stupid": 2.0, "f*ck": 1.0, "love": -1.5, "🤡": 0.7}
LONG = "I love how you stupid f*ck can post this and still be an idiot 🤡 every single day, you idiot"


def logistic(texts):
    return np.array([1 / (1 + np.exp(2 - sum(EFFECTS.get(w.text, 0) for w in words(text)))) for text in texts])


def explained(text, model, samples=None, **settings):
    scorer = Scorer(PythonModel(model), ModelSettings(**settings))
    (result,) = scheduler.run([explain(text, scorer, generator(0), samples)])
    return result


def test_additive_model_gets_its_own_coefficients():
    result = explained(
        "alpha beta gamma delta", lambda texts: [0.2 + 0.6 * ("beta" in t) - 0.1 * ("delta" in t) for t in texts]
    )
    assert result.weights == pytest.approx([0, 0.6, 0, -0.1], abs=0.005)
    assert result.doe == 0.25


def test_weights_point_toward_the_predicted_class():
    assert np.argmax(explained("I love this idiot", lambda texts: 0.2 * logistic(texts)).weights) == 1


def test_predicted_class_follows_the_decision_threshold():
    result = explained("a rude word", lambda texts: [0.05 + 0.4 * ("rude" in t) for t in texts], decision_threshold=0.3)
    assert result.weights == pytest.approx([0, 0.4, 0], abs=0.005)


def test_multi_label_weights_follow_the_harm_score():
    def model(texts):
        return [[0.9 * ("rude" in text), 0.1] for text in texts]

    result = explained("a rude word", model, multi_label=True, labels=("insult", "threat"))
    assert result.weights == pytest.approx([0, 0.8, 0], abs=0.005)


def test_constant_model_has_a_doe_of_zero():
    assert explained(LONG, lambda texts: [0.7] * len(texts)).doe == 0


def test_doe_uses_signed_weights_and_the_population_deviation():
    assert Explanation(("a", "b", "c", "d"), (0.5, -0.9, 0.62, 0.0)).doe == 0.25
    assert Explanation(("a",), (0.5,)).doe is None


def test_text_without_words():
    assert explained("?! @user", logistic) == Explanation((), ())
