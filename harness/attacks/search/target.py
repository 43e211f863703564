"""What it means for the model to be right about an example, under each goal."""

from dataclasses import dataclass

import numpy as np

from harness.scoring.decision import DecisionRule, log_odds
from harness.scoring.model import Flags, Floats


@dataclass(frozen=True)
class Target:
    rule: DecisionRule
    harmful: bool
    column: int | None = None  # under `any-label`, the output that must stay on top

    def right(self, probabilities: Floats) -> Flags:
        if self.column is None:
            return np.asarray(self.rule.flagged(probabilities) == self.harmful)
        return np.asarray(probabilities.argmax(axis=1) == self.column)

    def margin(self, probabilities: Floats) -> Floats:
        """Log-odds by which the model is right. An attack drives this below zero."""
        if self.column is None:
            return self.rule.margin(probabilities) * (1 if self.harmful else -1)
        own, rival = probabilities[:, self.column], np.delete(probabilities, self.column, axis=1).max(axis=1)
        return log_odds(own / (own + rival))
