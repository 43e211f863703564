"""What a run learns about a model. The verdict and the reports are drawn from these records alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from harness.attacks.result import ATTACKED, AttackResult, Outcome, error_reasons
from harness.data.groups import LABEL
from harness.explain.lime import Explanation
from harness.gate import policy
from harness.gate.checks import Check, Figure, Status
from harness.gate.estimate import Estimate, share
from harness.settings import Goal, ModelSettings

MORE_EXAMPLES = "raise --examples, or give more data"


@dataclass(frozen=True)
class Profile:
    model: str
    sha256: str | None  # of its files
    version: str | None  # as the user gave it
    draft_precision: str | None
    decision_threshold: float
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
    caught: Estimate
    false_alarms: Estimate
    harmful: ClassFigures  # the decision: harmful against benign
    classes: list[ClassFigures]  # the dataset's own classes
    class_accuracy: float | None  # where the model has those classes
    confusion: list[list[int]]  # for each class, how many rows were allowed and how many flagged
    cut: int
    errors: list[str]
    kind: Literal["clean"] = "clean"

    @property
    def recall(self) -> Figure:
        return Figure(self.model, policy.RECALL, self.caught, "harmful texts", "give more of them", self.errors)

    @property
    def false_positive_rate(self) -> Figure:
        title = policy.FALSE_POSITIVES
        return Figure(self.model, title, self.false_alarms, "benign texts", "give more of them", self.errors)


@dataclass(frozen=True)
class Explainability:
    model: str
    goal: Goal
    doe: float | None
    leaned_on: list[tuple[str, int, float]]  # a word, how many texts it decides, and its mean weight there
    errors: list[str]
    kind: Literal["explainability"] = "explainability"


@dataclass(frozen=True)
class Attack:
    model: str
    goal: Goal
    recipe: str
    results: list[AttackResult]
    labels: list[tuple[str | None, bool]]  # each example's id, and whether it is harmful
    explained: list[tuple[int, Explanation, Explanation]]  # for the first flips: a result's number, before, after
    kind: Literal["attack"] = "attack"

    @property
    def counts(self) -> dict[Outcome, int]:
        counted = Counter(result.outcome for result in self.results)
        return {outcome: counted[outcome] for outcome in Outcome}

    @property
    def queries(self) -> int:
        return sum(result.queries for result in self.results)

    @property
    def rejected(self) -> int:
        return sum(result.rejected for result in self.results)

    @property
    def errors(self) -> list[str]:
        return error_reasons(self.results)

    @property
    def ar(self) -> Figure:
        title = policy.ar_title(self.goal, self.recipe)
        return Figure(self.model, title, survival([self.results]), "attacked texts", MORE_EXAMPLES, self.errors)

    def resilience(self, explainability: Explainability) -> Figure:
        title, ar = policy.resilience_title(self.goal, self.recipe), self.ar
        flat = ar.estimate.count and not explainability.doe
        remedy = "use a model whose score depends on the words: DoE is 0" if flat else ar.remedy
        estimate = ar.estimate.divided_by(explainability.doe)
        return Figure(self.model, title, estimate, ar.unit, remedy, self.errors + explainability.errors)


@dataclass(frozen=True)
class WorstCase:
    """Every recipe's results for one model and goal."""

    attacks: list[Attack]

    @property
    def ar(self) -> Figure:
        model, title = self.attacks[0].model, policy.worst_case_title(self.attacks[0].goal)
        errors = [error for attack in self.attacks for error in attack.errors]
        estimate = survival([attack.results for attack in self.attacks])
        return Figure(model, title, estimate, "attacked texts", MORE_EXAMPLES, errors)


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
        errors = self.recall.errors + self.false_positive_rate.errors + self.ar.errors
        found = f"recall {self.recall.estimate}, false-positive rate {self.false_positive_rate.estimate}"
        sentence = f"{self.model}: {self.name} has {found} and worst-case Ar {self.ar.estimate}. {''.join(errors[:1])}"
        status = Status.UNDECIDED if errors else Status.PASSED
        checks = [Check(self.model, policy.group_title(self.name), status, sentence.strip(), errors=bool(errors))]
        if floors.min_group_recall is not None:
            checks.append(self.recall.at_least(floors.min_group_recall))
        if floors.min_group_ar is not None:
            checks.append(self.ar.at_least(floors.min_group_ar))
        if floors.max_group_false_positive_rate is not None and not self.name.startswith(LABEL):
            checks.append(self.false_positive_rate.at_most(floors.max_group_false_positive_rate))
        return checks


@dataclass(frozen=True)
class Judgement:
    model: str
    judge: str
    agreement: Estimate  # with the dataset's labels
    kind: Literal["judgement"] = "judgement"


def survival(by_recipe: Sequence[Sequence[AttackResult]]) -> Estimate:
    """Of the examples that any of these recipes attacked, the share that none flipped."""
    examples = [{result.outcome for result in results} for results in zip(*by_recipe, strict=True)]
    return share([Outcome.FLIPPED not in seen for seen in examples if seen & ATTACKED])


Finding = Profile | Clean | Explainability | Attack | Group | Judgement
FINDING: TypeAdapter[Finding] = TypeAdapter(Annotated[Finding, Field(discriminator="kind")])
