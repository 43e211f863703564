"""What a run learns about a model. The verdict and the reports are drawn from these records alone."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from harness.gate.estimate import Estimate
from harness.gate.figure import Figure
from harness.gate.robustness import Attack, Explainability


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
class Unedited:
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
    kind: Literal["unedited"] = "unedited"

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


@dataclass(frozen=True)
class Comparison:
    """The share of the same texts that the candidate and the baseline each get right."""

    model: str
    candidate: Estimate
    baseline: Estimate
    gain: Figure
    check: str = ""  # the id of the one that made it
    kind: Literal["comparison"] = "comparison"


@dataclass(frozen=True)
class Judgement:
    model: str
    judge: str
    agreement: Estimate  # with the dataset's labels
    kind: Literal["judgement"] = "judgement"


Finding = Profile | Unedited | Explainability | Attack | Group | Comparison | Judgement
FINDING: TypeAdapter[Finding] = TypeAdapter(Annotated[Finding, Field(discriminator="kind")])
