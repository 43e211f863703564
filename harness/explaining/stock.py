"""LIME's weights from the `lime` package itself, at its 5,000 samples."""

import numpy as np

from harness.explaining.estimate import REFERENCE_SAMPLES, Explanation, Masker, without_noise
from harness.extras import require_paper
from harness.scheduler import Search
from harness.scoring.model import Floats
from harness.scoring.scorer import Scorer, complete


def explain(text: str, scorer: Scorer, seed: int) -> Search[Explanation]:
    """The package cannot pause, so this explains one text to its end."""
    require_paper("lime", "--explainer lime")
    from lime.lime_text import LimeTextExplainer

    yield from ()
    masker = Masker(text)
    if not masker.words:
        return Explanation((), ())
    # The package would cut `f*ck` in two and drop emoji, so it is given a number for each of our words.
    numbers = list(map(str, range(len(masker.words))))

    def classify(samples: list[str]) -> Floats:
        masks = np.array([[number in kept for number in numbers] for kept in map(set, map(str.split, samples))])
        rows = complete(scorer.ask_draft(masker.texts(masks)))
        predicted = scorer.rule.of_predicted_class(rows[0], rows)  # the first sample is the whole text
        return np.column_stack([1 - predicted, predicted])

    explainer = LimeTextExplainer(feature_selection="none", random_state=seed)
    found = explainer.explain_instance(" ".join(numbers), classify, num_samples=REFERENCE_SAMPLES)
    weights = dict(found.as_list())
    return Explanation(masker.words, tuple(without_noise(np.array([weights[number] for number in numbers])).tolist()))
