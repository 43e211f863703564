"""The kinds of work that call a model. Each takes one shard of examples and gives one result for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from harness import scheduler
from harness.attacks.attempt import Attempt
from harness.attacks.candidates import revision
from harness.attacks.recipe import Prepared, Recipe
from harness.attacks.recipes import is_built_in
from harness.attacks.result import AttackResult
from harness.attacks.target import Target
from harness.data.dataset import Example
from harness.errors import LimegateError, ModelUnavailableError
from harness.explain.lime import Explanation, explain, sample_count
from harness.gate.bench import Bench
from harness.gate.watch import Witness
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

    @property
    def travels(self) -> bool:
        """Whether a worker on another machine would know what is meant."""
        return True

    def key(self, bench: Bench) -> Any:
        """All that decides the results, besides the model and the examples."""
        raise NotImplementedError

    def lasts(self, bench: Bench) -> bool:
        """Whether the key will mean the same in a later run."""
        return True

    def searches(self, bench: Bench, examples: Sequence[Example]) -> list[Search[T]]:
        raise NotImplementedError

    def copies(self, text: str) -> int:
        """How many texts of this size its search may hold at once."""
        return 1

    def witness(self, bench: Bench, text: str, result: T) -> Witness | None:
        """A text that the result rests on, with its score."""
        return None


@dataclass(frozen=True, slots=True)
class Scored:
    probabilities: tuple[float, ...]
    cut: bool  # by the model's serving length


@dataclass(frozen=True)
class Score(Job[Scored]):
    """Scores at the model's own precision."""

    purpose: str = "clean scores"  # two purposes never share a result
    afresh: bool = False  # in every run, for a model whose identity rests on the user's word
    result = Scored
    shard_size = 500

    @property
    def title(self) -> str:
        return self.purpose

    def key(self, bench: Bench) -> Any:
        return self.purpose

    def lasts(self, bench: Bench) -> bool:
        return not (self.afresh and bench.scorer.settings.model_version)

    def searches(self, bench: Bench, examples: Sequence[Example]) -> list[Search[Scored]]:
        def score(text: str) -> Search[Scored]:
            (row,) = complete((yield Ask(bench.scorer.ask, [text])))
            (cut,) = yield Ask(bench.scorer.cut, [text])
            return Scored(tuple(row.tolist()), cut)

        return [score(example.text) for example in examples]

    def witness(self, bench: Bench, text: str, result: Scored) -> Witness:
        return text, float(bench.scorer.rule.harm(np.array([result.probabilities]))[0])


@dataclass(frozen=True)
class Explain(Job[Explanation]):
    seed: int
    samples: int | None = None
    result = Explanation

    @property
    def title(self) -> str:
        return "LIME on flips" if self.samples else "LIME"

    def key(self, bench: Bench) -> Any:
        return "explain", self.seed, self.samples

    def searches(self, bench: Bench, examples: Sequence[Example]) -> list[Search[Explanation]]:
        return [explain(e.text, bench.scorer, generator(self.seed, e.text), self.samples) for e in examples]

    def copies(self, text: str) -> int:
        return self.samples or sample_count(text)


@dataclass(frozen=True)
class Attack(Job[AttackResult]):
    recipe: Recipe
    budget: int
    seed: int
    columns: tuple[int, ...] | None = None  # under `any-label`, the model's output for each class
    result = AttackResult

    @property
    def title(self) -> str:
        return self.recipe.name

    @property
    def travels(self) -> bool:
        return is_built_in(self.recipe)

    def key(self, bench: Bench) -> Any:
        judge = bench.judge.identity if self.recipe.judged else None
        models = self.recipe.replacements.models if isinstance(self.recipe.replacements, Prepared) else ()
        return "attack", self.recipe.name, self.budget, self.seed, self.columns, judge, list(map(revision, models))

    def lasts(self, bench: Bench) -> bool:
        """A user's recipe or judge can change while limegate's code does not."""
        return is_built_in(self.recipe) and (not self.recipe.judged or bench.judge.identity is not None)

    def searches(self, bench: Bench, examples: Sequence[Example]) -> list[Search[AttackResult]]:
        recipe, scorer = self.recipe, bench.scorer
        judge = bench.judge if recipe.judged else None
        options = recipe.options([example.text for example in examples], bench.settings.device)
        attempts = []
        for example in examples:
            target = Target(scorer.rule, example.harmful, self.columns[example.label] if self.columns else None)
            rng = generator(self.seed, recipe.name, example.text)
            attempts.append(Attempt(example.text, target, recipe, options, scorer, judge, self.budget, rng))
        return [attempt.run() for attempt in attempts]

    def copies(self, text: str) -> int:
        return self.budget

    def witness(self, bench: Bench, text: str, result: AttackResult) -> Witness | None:
        return (apply(text, result.closest[0]), result.closest[1]) if result.closest else None


@dataclass(frozen=True, slots=True)
class Failure:
    error: str


def errors(results: Sequence[object]) -> list[str]:
    return [result.error for result in results if isinstance(result, Failure)]


def _failure(error: Exception) -> Failure:
    # Any other exception's message may quote a text.
    return Failure(str(error) if isinstance(error, LimegateError) else f"The recipe raised {type(error).__name__}.")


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


def run_shard(bench: Bench, job: Job[T], examples: Sequence[Example]) -> list[T | Failure]:
    if halted := bench.ledger.read().halted:
        return [Failure(halted)] * len(examples)
    searches, results = job.searches(bench, examples), []
    for wave in _waves(job, examples):
        results += scheduler.run(searches[wave])
        # Flips come sooner than holds, so the part of a shard that beat a dying model is no fair sample.
        if dead := next((result for result in results if isinstance(result, ModelUnavailableError)), None):
            bench.ledger.halt(str(dead))
            return [_failure(dead)] * len(examples)
    return [_failure(result) if isinstance(result, Exception) else result for result in results]
