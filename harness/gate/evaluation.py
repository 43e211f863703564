"""One model on one dataset: each method fills the store, and records what it found for the verdict."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import TypeVar, cast

from pydantic import TypeAdapter

from harness.attacks.recipes import find
from harness.attacks.result import AttackResult
from harness.cache import Store, digest
from harness.data.dataset import Dataset, Example
from harness.errors import LimegateError
from harness.explain.lime import Explanation
from harness.gate import jobs
from harness.gate.bench import Bench
from harness.gate.checks import Check
from harness.gate.clean import clean_scores, measure_clean
from harness.gate.estimate import Estimate, share
from harness.gate.findings import FINDING, Clean, Finding, Judgement
from harness.gate.jobs import errors
from harness.gate.ledger import Ledger
from harness.gate.policy import recipes_for
from harness.gate.profile import profile
from harness.gate.robustness import Attack, Explainability, WorstCase
from harness.gate.samples import sample_and_more
from harness.gate.sanity import enough_data, fault_in_answers, fault_in_decisions
from harness.gate.shards import attack_results, fill
from harness.scoring.load import load_model
from harness.scoring.model import Model
from harness.settings import Goal, Settings

F = TypeVar("F", bound=Finding)

EXPLAINED_FLIPS = 3
FLIP_SAMPLES = 128


def recorded(run_folder: Path) -> list[Finding]:
    """All that this run's evaluations found, in any process."""
    return Store(run_folder / "findings").values(FINDING)


def ledger(run_folder: Path, model: str) -> Ledger:
    return Ledger(Store(run_folder / "shards"), model)


class Evaluation:
    def __init__(self, name: str, model: Model, dataset: Dataset, settings: Settings, run_folder: Path) -> None:
        self.name, self.dataset, self.settings = name, dataset, settings
        self.bench = Bench(name, model, settings, Store(run_folder / "shards"))
        self.baseline = None
        if settings.baseline:
            try:
                model = load_model(settings.baseline, settings)
                self.baseline = Bench(settings.baseline, model, settings, self.bench.scratch)
            except LimegateError as error:  # so that it is reported under the baseline's name
                ledger(run_folder, settings.baseline).halt(str(error))
                raise
            self.bench.rival, self.baseline.rival = self.baseline, self.bench
        self._store = Store(run_folder / "findings")
        self._samples = {
            goal: sample_and_more(dataset, goal, settings.examples, settings.seed, "--examples")
            for goal in settings.goal
        }
        for bench in filter(None, (self.bench, self.baseline)):
            self._store.value(digest(bench.name, "profile"), FINDING, partial(profile, bench))

    def record(self, key: object, make: Callable[[], F]) -> F:
        """A finding, made once in a run however many tests and workers ask for it."""
        return cast(F, self._store.value(digest(self.name, key), FINDING, make))

    def examples(self, goal: Goal) -> list[Example]:
        return self._samples[goal][0]

    @cached_property
    def clean_scores(self) -> dict[Example, jobs.Scored | jobs.Failure]:
        return clean_scores(self.bench, self.dataset)

    def clean(self) -> Clean:
        return self.record("clean", lambda: measure_clean(self.bench, self.dataset))

    def require_soundness(self) -> None:
        """Raises, unless the model passes the sanity check. So must the baseline: any model beats a broken one."""
        for bench in filter(None, (self.bench, self.baseline)):
            clean = self.clean if bench is self.bench else partial(measure_clean, bench, self.dataset)
            if fault := fault_in_answers(bench, self.dataset) or fault_in_decisions(clean()):
                bench.ledger.halt(fault)
            bench.ledger.raise_if_halted()

    def sanity(self) -> Check:
        examples, more = min(self._samples.values(), key=lambda drawn: len(drawn[0]))
        return enough_data(self.clean(), len(examples), more)

    def explainability(self, goal: Goal) -> Explainability:
        def measure() -> Explainability:
            results = fill(self.bench, jobs.Explain(self.settings.seed), self.examples(goal))
            explained = [result for result in results if isinstance(result, Explanation)]
            shares = [doe for explanation in explained if (doe := explanation.doe) is not None]
            doe = fmean(shares) if shares else None
            return Explainability(self.name, goal, doe, _leaned_on(explained), errors(results))

        return self.record(("explainability", goal), measure)

    def attack(self, goal: Goal, recipe: str) -> Attack:
        def measure() -> Attack:
            examples, more = self._samples[goal]
            results = attack_results(self.bench, self.dataset, goal, recipe, examples)
            if find(recipe).judged:
                self.record("judgement", self._judgement)
            labels = [(example.id, example.harmful) for example in examples]
            return Attack(
                self.name, goal, recipe, results, labels, self._explain_flips(results), find(recipe).adds, more
            )

        return self.record(("attack", goal, recipe), measure)

    def worst_case(self, goal: Goal) -> WorstCase:
        return WorstCase([self.attack(goal, recipe.name) for recipe in recipes_for(goal, self.settings)])

    def _explain_flips(self, results: list[AttackResult]) -> list[tuple[int, Explanation, Explanation]]:
        flips = [(n, r.text, r.adversarial) for n, r in enumerate(results) if r.adversarial]
        flips = [flip for flip in flips if len(flip[2]) < 400][:EXPLAINED_FLIPS]
        texts = [Example(text, 0, False) for _, *pair in flips for text in pair]
        found = fill(self.bench, jobs.Explain(self.settings.seed, FLIP_SAMPLES), texts)
        return [
            (number, before, after)
            for (number, *_), before, after in zip(flips, found[::2], found[1::2], strict=True)
            if isinstance(before, Explanation) and isinstance(after, Explanation)
        ]

    def _judgement(self) -> Judgement:
        judge, examples = self.bench.judge, self.dataset.draw(200, self.settings.seed)

        def agreement() -> Estimate:
            opinions = judge.agrees([(example.text, example.harmful) for example in examples])
            return share([opinion for opinion in opinions if opinion is not None])

        store = self.bench.store if judge.identity else self.bench.scratch
        key = digest("agreement", judge.identity, [(example.text, example.harmful) for example in examples])
        return Judgement(self.name, judge.name, store.value(key, TypeAdapter(Estimate), agreement))


def _leaned_on(explanations: list[Explanation]) -> list[tuple[str, int, float]]:
    """The words that stand out in the most texts."""
    decisive = defaultdict(list)
    for explanation in explanations:
        for word, weight in explanation.decisive:
            decisive[word.lower()].append(weight)
    ranked = sorted(decisive.items(), key=lambda item: -sum(item[1]))[:15]
    return [(word, len(weights), fmean(weights)) for word, weights in ranked]
