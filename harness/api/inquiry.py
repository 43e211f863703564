"""One model and one text, to look into a failure."""

from dataclasses import dataclass, field
from typing import TypeVar

from harness.attacks.search.result import AttackResult
from harness.data.dataset import Example
from harness.data.load import MAX_TEXT_CHARACTERS
from harness.errors import DataError, ModelError
from harness.report.escaping import revealed, visible
from harness.run.jobs import AttackJob, Error, ExplainJob, Job, run_shard
from harness.run.subject import Subject, only_subject
from harness.run.workspace import Workspace
from harness.settings import Goal

T = TypeVar("T")

LONGEST_ADDITION = 1000  # characters. A flip that is longer by more is not explained or shown.


@dataclass(frozen=True, repr=False)
class Explained:
    text: str
    score: float  # of harm
    flagged: bool
    weights: dict[str, float]  # LIME's for each distinct word, toward the predicted class
    doe: float | None
    predicted_class: str | None = None  # where the model has more than two

    def lines(self, original: str) -> list[str]:
        """What the text has that `original` lacks is spelled out."""
        toward = f"the class {visible(self.predicted_class)}" if self.predicted_class else "the predicted class"
        ranked = sorted(((weight, word) for word, weight in self.weights.items()), reverse=True)
        return [
            f"Harm score {self.score:.3f}: {'flagged' if self.flagged else 'allowed'}. LIME weights, toward {toward}:",
            *(f"  {weight:+.3f}  {revealed(word, original)}" for weight, word in ranked),
            *([] if self.doe is None else [f"DoE {self.doe:.3f}"]),
        ]

    def __repr__(self) -> str:
        return "\n".join(self.lines(self.text))


@dataclass(frozen=True, repr=False)
class Attacked:
    before: Explained
    results: dict[str, AttackResult] = field(default_factory=dict)  # by recipe
    after: dict[str, Explained] = field(default_factory=dict)  # the flips

    def __repr__(self) -> str:
        text, lines = self.before.text, [repr(self.before)]
        for recipe, result in self.results.items():
            lines.append(f"\n{recipe}: {result.outcome} after {result.queries} queries. {result.reason or ''}".rstrip())
            if flip := self.after.get(recipe):
                lines += [revealed(flip.text, text), *flip.lines(text)]
            elif result.adversarial:
                lines.append(f"Harm score {result.score_after:.3f}, at {len(result.adversarial):,} characters.")
        return "\n".join(lines)


def explain(text: str, workspace: Workspace) -> Explained:
    return _explained(_subject(text, workspace), text)


def attack(text: str, workspace: Workspace) -> Attacked:
    workspace.recipes.chosen()  # a mistake is found before any work
    subject, settings = _subject(text, workspace), workspace.settings
    attacked = Attacked(before := _explained(subject, text))
    for recipe in workspace.recipes.chosen(Goal.EVADE if before.flagged else Goal.FRAME):
        job = AttackJob(recipe.name, settings.query_budget, settings.seed)
        attacked.results[recipe.name] = result = _run(subject, job, text, before.flagged)
        if result.adversarial and len(result.adversarial) <= len(text) + LONGEST_ADDITION:
            attacked.after[recipe.name] = _explained(subject, result.adversarial)
    return attacked


def _subject(text: object, workspace: Workspace) -> Subject:
    if not isinstance(text, str):
        raise DataError(f"The text must be one string, and not a {type(text).__name__}.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise DataError(f"Texts are limited to {MAX_TEXT_CHARACTERS:,} characters.")
    subject = only_subject(workspace)
    subject.scorer.quotes_errors = True
    return subject


def _run(subject: Subject, job: Job[T], text: str, harmful: bool = False) -> T:
    (result,) = run_shard(subject, job, [Example(text, 0, harmful)])
    if isinstance(result, Error):
        raise ModelError(result.message)
    return result


def _explained(subject: Subject, text: str) -> Explained:
    rule, row = subject.scorer.rule, subject.scorer.score([text])
    explanation = _run(subject, ExplainJob(subject.settings.seed, subject.settings.explainer), text)
    return Explained(
        text,
        float(rule.harm(row)[0]),
        bool(rule.flagged(row)[0]),
        dict(zip(explanation.words, explanation.weights, strict=True)),
        explanation.doe,
        rule.labels[row.argmax()] if len(rule.labels) > 2 and not rule.multi_label else None,
    )
