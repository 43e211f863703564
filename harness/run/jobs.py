"""The kinds of work that call a model. Each takes one shard of examples and gives one result for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from harness import scheduler
from harness.attacks.recipes import BUILT_IN
from harness.attacks.search.attempt import Attempt
from harness.attacks.search.result import AttackResult
from harness.attacks.search.target import Target
from harness.data.dataset import Example
from harness.errors import LimegateError, ModelUnavailableError, type_and_place
from harness.explaining import estimate, stock
from harness.explaining.estimate import Explanation
from harness.run.subject import Subject
from harness.run.watch import Witness
from harness.scheduler import Ask, Search
from harness.scoring.scorer import complete
from harness.seeds import generator
from harness.text import apply

T = TypeVar("T")

MOST_CHARACTERS = 20_000_000  # that the searches which are stepped together may hold


class Job(Generic[T]):
    result: ClassVar[type]
    shard_size: ClassVar[int] = 50

    @property
    def title(self) -> str:
        raise NotImplementedError

    def travels(self, subject: Subject) -> bool:
        """Whether a worker on another machine would know what is meant."""
        return True

    def key(self, subject: Subject) -> Any:
        """All that decides the results, besides the model and the examples."""
        raise NotImplementedError

    def lasts(self, subject: Subject) -> bool:
        """Whether the key will mean the same in a later run."""
        return True

    def searches(self, subject: Subject, examples: Sequence[Example]) -> list[Search[T]]:
        raise NotImplementedError

    def copies(self, text: str) -> int:
        """How many texts of this size its search may hold at once."""
        return 1

    def witness(self, subject: Subject, text: str, result: T) -> Witness | None:
        """A text that the result rests on, with its score."""
        return None


@dataclass(frozen=True, slots=True)
class Scored:
    probabilities: tuple[float, ...]
    cut: bool  # by the model's serving length


@dataclass(frozen=True)
class ScoreJob(Job[Scored]):
    """Scores at the model's own precision."""

    purpose: str = "unedited texts"  # two purposes never share a result
    afresh: bool = False  # in every run, for a model whose identity rests on the user's word
    result = Scored
    shard_size = 500

    @property
    def title(self) -> str:
        return self.purpose

    def key(self, subject: Subject) -> Any:
        return self.purpose

    def lasts(self, subject: Subject) -> bool:
        return not (self.afresh and subject.scorer.settings.model_version)

    def searches(self, subject: Subject, examples: Sequence[Example]) -> list[Search[Scored]]:
        def score(text: str) -> Search[Scored]:
            (row,) = complete((yield Ask(subject.scorer.ask, [text])))
            (cut,) = yield Ask(subject.scorer.cut, [text])
            return Scored(tuple(row.tolist()), cut)

        return [score(example.text) for example in examples]

    def witness(self, subject: Subject, text: str, result: Scored) -> Witness:
        return text, float(subject.scorer.rule.harm(np.array([result.probabilities]))[0])


@dataclass(frozen=True)
class ExplainJob(Job[Explanation]):
    seed: int
    explainer: str = "limegate"
    samples: int | None = None  # in place of the number that suits each text
    result = Explanation

    @property
    def title(self) -> str:
        return "LIME on flips" if self.samples else "LIME"

    def key(self, subject: Subject) -> Any:
        return "explain", self.seed, self.explainer, self.samples

    def searches(self, subject: Subject, examples: Sequence[Example]) -> list[Search[Explanation]]:
        texts, scorer = [example.text for example in examples], subject.scorer
        if self.explainer == "lime":
            return [stock.explain(text, scorer, self.seed) for text in texts]
        return [estimate.explain(text, scorer, generator(self.seed, text), self.samples) for text in texts]

    def copies(self, text: str) -> int:
        return estimate.REFERENCE_SAMPLES if self.explainer == "lime" else self.samples or estimate.sample_count(text)


@dataclass(frozen=True)
class AttackJob(Job[AttackResult]):
    recipe: str
    budget: int
    seed: int
    columns: tuple[int, ...] | None = None  # under `any-label`, the model's output for each class
    result = AttackResult

    @property
    def title(self) -> str:
        return self.recipe

    def travels(self, subject: Subject) -> bool:
        recipes = subject.workspace.recipes
        return recipes[self.recipe] in BUILT_IN or self.recipe in recipes.specs

    def key(self, subject: Subject) -> Any:
        recipe, tools = subject.workspace.recipes[self.recipe], subject.workspace.tools
        judge = subject.judge.identity if recipe.judged else None
        models = [model for kind in recipe.kinds for model in kind(tools).models]
        return "attack", self.recipe, self.budget, self.seed, self.columns, judge, tools.key(models)

    def lasts(self, subject: Subject) -> bool:
        """A user's recipe or judge can change while limegate's code does not."""
        recipe = subject.workspace.recipes[self.recipe]
        return recipe in BUILT_IN and (not recipe.judged or subject.judge.identity is not None)

    def searches(self, subject: Subject, examples: Sequence[Example]) -> list[Search[AttackResult]]:
        recipe, scorer = subject.workspace.recipes[self.recipe], subject.scorer
        judge, editor = subject.judge if recipe.judged else None, recipe.editor(subject.workspace.tools)
        editor.prepare([example.text for example in examples])
        attempts = []
        for example in examples:
            target = Target(scorer.rule, example.harmful, self.columns[example.label] if self.columns else None)
            rng = generator(self.seed, self.recipe, example.text)
            attempts.append(Attempt(example.text, target, editor, scorer, judge, self.budget, rng))
        return [attempt.run(recipe.search) for attempt in attempts]

    def copies(self, text: str) -> int:
        return self.budget

    def witness(self, subject: Subject, text: str, result: AttackResult) -> Witness | None:
        return (apply(text, result.closest[0]), result.closest[1]) if result.closest else None


@dataclass(frozen=True, slots=True)
class Error:
    """In place of the result for an example. Of an attack, it becomes the outcome `error`."""

    message: str


def errors(results: Sequence[object]) -> list[str]:
    return [result.message for result in results if isinstance(result, Error)]


def _as_error(error: Exception, subject: Subject) -> Error:
    if isinstance(error, LimegateError):
        return Error(str(error))
    message = f": {error}" if subject.scorer.quotes_errors else "."  # it may quote a text
    return Error(f"The recipe raised {type_and_place(error)}{message}")


def _waves(job: Job[T], examples: Sequence[Example]) -> Iterator[slice]:
    """All together, unless the texts are so long that memory would run out."""
    start = held = 0
    for index, example in enumerate(examples):
        size = len(example.text) * job.copies(example.text)
        if held and held + size > MOST_CHARACTERS:
            yield slice(start, index)
            start, held = index, 0
        held += size
    yield slice(start, None)


def run_shard(subject: Subject, job: Job[T], examples: Sequence[Example]) -> list[T | Error]:
    if halted := subject.ledger.read().halted:
        return [Error(halted)] * len(examples)
    searches, results = job.searches(subject, examples), []
    for wave in _waves(job, examples):
        results += scheduler.run(searches[wave])
        # Flips come sooner than holds, so the part of a shard that beat a dying model is no fair sample.
        if dead := next((result for result in results if isinstance(result, ModelUnavailableError)), None):
            subject.ledger.halt(str(dead))
            return [_as_error(dead, subject)] * len(examples)
    return [_as_error(result, subject) if isinstance(result, Exception) else result for result in results]
