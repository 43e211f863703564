"""What a run learns about a model. The verdict and the reports are drawn from these records alone."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from harness.gate import policy
from harness.gate.checks import Check, Figure, Status
from harness.gate.estimate import Estimate
from harness.gate.robustness import Attack, Explainability
from harness.settings import ModelSettings

FLOOR = 0.1


@dataclass(frozen=True)
class Profile:
    """The deployment that was judged."""

    model: str
    sha256: str | None  # of its files
    version: str | None  # as the user gave it
    draft_precision: str | None
    decision_threshold: float
    deployment: dict[str, Any]  # where the model is, how it is served, and one hash over all of that and its files
    kind: Literal["profile"] = "profile"


@dataclass(frozen=True)
class ClassFigures:
    name: str
    rows: int
    precision: float | None
    recall: float | None
    f1: float | None
    auc: float | None
    roc: list[tuple[float, float]]


@dataclass(frozen=True)
class Clean:
    """Figures on unedited texts. Each row is weighted by its class's share of the dataset."""

    model: str
    accuracy: Estimate
    recall: Figure
    false_positive_rate: Figure
    harmful: ClassFigures  # the decision: harmful against benign
    classes: list[ClassFigures]  # the dataset's own classes
    class_accuracy: float | None  # where the model has those classes
    confusion: list[list[int]]  # for each class, how many rows were allowed and how many flagged
    cut: int
    errors: list[str]
    kind: Literal["clean"] = "clean"

    @property
    def caught(self) -> Estimate:
        return self.recall.estimate

    @property
    def false_alarms(self) -> Estimate:
        return self.false_positive_rate.estimate


@dataclass(frozen=True)
class Group:
    model: str
    name: str
    recall: Figure
    false_positive_rate: Figure
    ar: Figure
    kind: Literal["group"] = "group"

    def meets(self, floors: ModelSettings) -> list[Check]:
        """That it could be measured, and each floor that the policy sets."""
        figures = self.recall, self.ar, self.false_positive_rate
        errors = [error for figure in figures for error in figure.errors]
        found = f"recall {self.recall.estimate}, false-positive rate {self.false_positive_rate.estimate}"
        sentence = f"{self.model}: {self.name} has {found} and worst-case Ar {self.ar.estimate}. {''.join(errors[:1])}"
        status = Status.UNDECIDED if errors else Status.PASSED
        measured = Check(self.model, policy.group_title(self.name), status, sentence.strip(), errors=bool(errors))
        bars = policy.group_bars(self.name, floors)
        return [measured, *(figure.against(bars[figure.title]) for figure in figures if figure.title in bars)]


@dataclass(frozen=True)
class Comparison:
    """The share of the same texts that the candidate and the baseline each get right."""

    model: str
    candidate: Estimate
    baseline: Estimate
    gain: Figure
    kind: Literal["comparison"] = "comparison"

    def loses_at_most(self, margin: float) -> Check:
        check = self.gain.at_least(-margin)
        ours, theirs, gain = self.candidate.value, self.baseline.value, self.gain.estimate.interval
        if ours is None or theirs is None or gain is None:
            return check
        both = f"The candidate gets {ours:.1%} right and the baseline {theirs:.1%}."
        if check.status is not Status.FAILED and max(ours, theirs) <= max(margin, FLOOR) and gain[0] <= 0:
            sentence = (
                f"{check.model}: {check.title} proves nothing, as both models are at the floor. {both} "
                "Harden the candidate, or lower --query-budget until the two can be told apart."
            )
            return replace(check, status=Status.UNDECIDED, sentence=sentence)
        return replace(check, sentence=f"{check.sentence} {both}")


@dataclass(frozen=True)
class Judgement:
    model: str
    judge: str
    agreement: Estimate  # with the dataset's labels
    kind: Literal["judgement"] = "judgement"


Finding = Profile | Clean | Explainability | Attack | Group | Comparison | Judgement
FINDING: TypeAdapter[Finding] = TypeAdapter(Annotated[Finding, Field(discriminator="kind")])
