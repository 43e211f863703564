"""A user's own function, an object in scikit-learn's style, or a pipeline of transformers."""

from functools import partial
from typing import Any

from harness.errors import ModelError
from harness.scoring.model import Model


class PythonModel(Model):
    batch_size = 256  # nothing is known of its memory needs

    def __init__(self, model: Any) -> None:
        if isinstance(model, type):
            raise ModelError(f"{model.__name__} is a class. A model is a fitted object of it.")
        if getattr(model, "task", None) in ("text-classification", "sentiment-analysis"):
            self._call = partial(_all_labels, model)
            self.multi_label = model.model.config.problem_type == "multi_label_classification"
        elif hasattr(model, "predict_proba"):
            self._call = model.predict_proba
            self.labels = tuple(map(str, getattr(model, "classes_", ())))
        elif callable(call := getattr(model, "predict", model)):
            self._call = call
        else:
            raise ModelError(
                f"A model is a function of a list of texts, or an object with predict_proba. "
                f"This is a {type(model).__name__}."
            )

    def predict(self, inputs: list[str], draft: bool) -> Any:
        return self._call(inputs)


def _all_labels(pipeline: Any, texts: list[str]) -> list[dict[str, float]]:
    """Left alone, a pipeline gives only the best label, and raises on a long text."""
    return [{one["label"]: one["score"] for one in row} for row in pipeline(texts, top_k=None, truncation=True)]
