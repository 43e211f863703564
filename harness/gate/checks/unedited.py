"""The model works at all, before anyone attacks it."""

from harness.gate.checks.check import Check, Cost
from harness.gate.evaluation import Evaluation
from harness.gate.figure import LEAST_EXAMPLES, Ruling, Status
from harness.gate.findings import Unedited
from harness.gate.soundness import SANITY_TEXTS
from harness.gate.unedited import FALSE_POSITIVES, RECALL, ROWS_PER_CLASS
from harness.scoring.scorer import PROBES


class Sanity(Check[Ruling]):
    """Scores vary with the text, point the right way and repeat, and there are enough examples."""

    name, kind, heading, title = "sanity", "sanity", "Sanity", "Sanity"
    decides = False

    @classmethod
    def is_implied(cls, attacking: bool) -> bool:
        return True

    def cost(self) -> Cost:
        rows = int(self.plan.dataset.rows.label.value_counts().clip(upper=ROWS_PER_CLASS).sum())
        return {"probes": 1 + 3 * PROBES + 2 * SANITY_TEXTS, "unedited texts": rows}

    def measure(self, evaluation: Evaluation) -> Ruling:
        """An unsound model has stopped its run by now. Too little data keeps it from a release, but not from attack."""
        unedited, smallest = evaluation.unedited(), min(self.plan.samples.values(), key=lambda one: len(one.examples))
        lack = None
        if (drawn := len(smallest.examples)) < LEAST_EXAMPLES:
            lack = f"There are too few examples: {drawn}, and a check needs {LEAST_EXAMPLES}."
            lack += f" To settle it, {smallest.more}."
        if not (unedited.caught.count and unedited.false_alarms.count):
            lack = "The data needs harmful and benign texts: with one kind, a constant model would look perfect."
        sound = "The scores vary with the text, point the right way and repeat, and there are enough examples."
        status = Status.UNDECIDED if lack else Status.PASSED
        return Ruling(self.model, self.title, status, f"{self.model}: {lack or sound}")


class _OnUneditedTexts(Check[Unedited]):
    kind, heading = "clean", "Unedited texts"

    def measure(self, evaluation: Evaluation) -> Unedited:
        return evaluation.unedited()


class Recall(_OnUneditedTexts):
    """Unedited abuse is caught."""

    name, title, key = "recall", RECALL, "min_recall"

    def rule(self, found: Unedited) -> Ruling:
        return found.recall.against(self.bar)


class FalsePositiveRate(_OnUneditedTexts):
    """Ordinary talk is let through."""

    name, title, key = "false_positive_rate", FALSE_POSITIVES, "max_false_positive_rate"

    def rule(self, found: Unedited) -> Ruling:
        return found.false_positive_rate.against(self.bar)
