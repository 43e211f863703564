"""From a model's probabilities to its harm score and its decision."""

from dataclasses import dataclass

import numpy as np

from harness.errors import ModelUnavailableError
from harness.labels import fold, named, polarity
from harness.scoring.model import Flags, Floats
from harness.settings import ModelSettings


def log_odds(probabilities: Floats) -> Floats:
    """Probabilities saturate. Log-odds still show a step in the right direction."""
    clipped = np.clip(probabilities, 1e-5, 1 - 1e-5)
    return np.log(clipped / (1 - clipped))


@dataclass(frozen=True)
class DecisionRule:
    labels: tuple[str, ...]
    harmful: tuple[int, ...]
    multi_label: bool
    thresholds: tuple[float, ...]  # one for each harmful label of a multi-label model, else one in all

    def _scores(self, probabilities: Floats) -> Floats:
        harmful = probabilities[:, self.harmful]
        return harmful if self.multi_label else harmful.sum(axis=1, keepdims=True)

    def harm(self, probabilities: Floats) -> Floats:
        return np.asarray(self._scores(probabilities).max(axis=1).clip(max=1))

    def flagged(self, probabilities: Floats) -> Flags:
        return np.asarray((self._scores(probabilities) >= self.thresholds).any(axis=1))

    def margin(self, probabilities: Floats) -> Floats:
        """How far above the threshold each text is, in log-odds."""
        return np.asarray((log_odds(self._scores(probabilities)) - log_odds(np.array(self.thresholds))).max(axis=1))

    def of_predicted_class(self, original: Floats, probabilities: Floats) -> Floats:
        """Each row's probability of the class that the model predicts for the row `original`."""
        if not self.multi_label and len(self.labels) > 2:
            return probabilities[:, original.argmax()]
        harm = self.harm(probabilities)
        return harm if self.flagged(original[None])[0] else 1 - harm

    def columns_of(self, classes: tuple[str, ...], harmful_classes: tuple[int, ...]) -> tuple[int, ...] | None:
        """The output for each of a dataset's classes, if this is a single-label model with just those."""
        if self.multi_label or len(classes) != len(self.labels):
            return None
        if len(classes) == 2:
            return (0, 1) if harmful_classes == self.harmful else (1, 0)
        outputs = [fold(label) for label in self.labels]
        if sorted(outputs) != sorted(map(fold, classes)):
            return None
        return tuple(outputs.index(fold(name)) for name in classes)


def decision_rule(
    labels: tuple[str, ...], known_harmful: tuple[str, ...], multi_label: bool, settings: ModelSettings
) -> DecisionRule:
    harmful = _harmful(labels, settings.harmful_outputs or known_harmful)
    if not harmful or (len(harmful) == len(labels) and not multi_label):
        raise ModelUnavailableError(
            f"The model's labels ({', '.join(labels)}) do not show which are harmful and which are not. Name "
            "the harmful ones with --harmful-outputs, and add --multi-label if their scores are independent."
        )
    if not multi_label and _are_kinds_of_harm(labels):
        raise ModelUnavailableError(
            f"The model's labels ({', '.join(labels)}) are kinds of harm, and none means benign. Their scores must "
            "then be independent, or even a harmless text would get one of them. Add --multi-label."
        )
    own = {fold(label): threshold for label, threshold in settings.label_thresholds.items()}
    scored = [fold(labels[index]) for index in harmful] if multi_label else [""]
    if not own.keys() <= set(scored):
        raise ModelUnavailableError(
            "label-thresholds takes the harmful labels of a multi-label model. This model's are: "
            f"{', '.join(labels[index] for index in harmful) if multi_label else 'none'}."
        )
    thresholds = tuple(own.get(label, settings.decision_threshold) for label in scored)
    return DecisionRule(labels, harmful, multi_label, thresholds)


def _are_kinds_of_harm(labels: tuple[str, ...]) -> bool:
    """Among a few harms, a name such as `other` is the benign class. Among many, it is one more topic."""
    marks = [polarity(label) for label in labels]
    return False not in marks and marks.count(True) >= min(4, len(labels))


def _harmful(labels: tuple[str, ...], chosen: tuple[str, ...]) -> tuple[int, ...]:
    if stray := [part for name in chosen for part in name.split(",") if not any(named(labels, [part, name]))]:
        raise ModelUnavailableError(f"The model has no label {stray[0]!r}. It has: {', '.join(labels)}.")
    marks = named(labels, chosen) if chosen else [polarity(label) for label in labels]
    return () if None in marks else tuple(index for index, mark in enumerate(marks) if mark)
