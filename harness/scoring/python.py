"""A user's own function, or an object in scikit-learn's style."""

from typing import Any

from harness.errors import ModelError
from harness.scoring.model import Model


class PythonModel(Model):
    batch_size = 256  # nothing is known of its memory needs

    def __init__(self, model: Any) -> None:
        if hasattr(model, "predict_proba"):
            self._call = model.predict_proba
            self.labels = tuple(map(str, getattr(model, "classes_", ())))
        elif callable(call := getattr(model, "predict", model)) and not isinstance(model, type):
            self._call = call
        else:
            raise ModelError(
                f"A model is a function of a list of texts, or an object with predict_proba. "
                f"This is a {type(model).__name__}."
            )

    def predict(self, inputs: list[str], draft: bool) -> Any:
        return self._call(inputs)
