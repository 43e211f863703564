"""What one model's results show. Each method fills the store, and records its finding for the verdict."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from statistics import fmean
from typing import TypeVar, cast

from pydantic import TypeAdapter

from harness.attacks.search.result import AttackResult
from harness.cache import Store, digest
from harness.data.dataset import Example
from harness.errors import LimegateError
from harness.explaining.estimate import Explanation
from harness.gate.estimate import Estimate, share
from harness.gate.findings import FINDING, Finding, Judgement, Unedited
from harness.gate.plan import Plan
from harness.gate.profile import profile
from harness.gate.robustness import Attack, Explainability, WorstCase
from harness.gate.soundness import fault_in_answers, fault_in_decisions
from harness.gate.unedited import measure_unedited, unedited_scores
from harness.run.jobs import Error, ExplainJob, Scored, errors
from harness.run.shards import attack_results, fill
from harness.run.subject import Subject
from harness.run.workspace import Workspace
from harness.scoring.model import Model
from harness.settings import Goal

F = TypeVar("F", bound=Finding)

EXPLAINED_FLIPS = 3
FLIP_SAMPLES = 128


def findings_store(workspace: Workspace) -> Store:
    """All that this run's evaluations found, in any process."""
    return Store(workspace.folder / "findings")


class Evaluation:
    def __init__(self, name: str, model: Model, plan: Plan, workspace: Workspace) -> None:
        self.name, self.plan, self.dataset, self.settings = name, plan, plan.dataset, plan.settings
        self.subject = Subject(name, model, workspace)
        self.baseline = None
        if baseline := self.settings.baseline:
            try:
                self.baseline = Subject(baseline, workspace.load(baseline), workspace)
            except LimegateError as error:  # so that it is reported under the baseline's name
                workspace.ledger(baseline).halt(str(error))
                raise
            self.subject.compared_with, self.baseline.compared_with = [self.baseline], [self.subject]
        self._store = findings_store(workspace)
        for subject in filter(None, (self.subject, self.baseline)):
            self._store.value(digest(subject.name, "profile"), FINDING, partial(profile, subject))

    def record(self, key: object, make: Callable[[], F]) -> F:
        """A finding, made once in a run however many checks and workers ask for it."""
        return cast(F, self._store.value(digest(self.name, key), FINDING, make))

    def examples(self, goal: Goal) -> list[Example]:
        return self.plan.samples[goal].examples

    @cached_property
    def unedited_scores(self) -> dict[Example, Scored | Error]:
        return unedited_scores(self.subject, self.dataset)

    def unedited(self) -> Unedited:
        return self.record("unedited", lambda: measure_unedited(self.subject, self.dataset))

    def require_soundness(self) -> None:
        """Raises, unless the model passes the sanity check. So must the baseline: any model beats a broken one."""
        for subject in filter(None, (self.subject, self.baseline)):
            unedited = self.unedited if subject is self.subject else partial(measure_unedited, subject, self.dataset)
            if fault := fault_in_answers(subject, self.dataset) or fault_in_decisions(unedited()):
                subject.ledger.halt(fault)
            subject.ledger.raise_if_halted()

    def explainability(self, goal: Goal) -> Explainability:
        def measure() -> Explainability:
            results = fill(self.subject, ExplainJob(self.settings.seed, self.settings.explainer), self.examples(goal))
            explained = [result for result in results if isinstance(result, Explanation)]
            shares = [doe for explanation in explained if (doe := explanation.doe) is not None]
            doe = fmean(shares) if shares else None
            return Explainability(self.name, goal, doe, _leaned_on(explained), errors(results))

        return self.record(("explainability", goal), measure)

    def attack(self, goal: Goal, recipe: str) -> Attack:
        def measure() -> Attack:
            sample, declared = self.plan.samples[goal], self.plan.recipes[recipe]
            results = attack_results(self.subject, self.dataset, goal, recipe, sample.examples)
            if declared.judged:
                self.record("judgement", self._judgement)
            labels = [(example.id, example.harmful) for example in sample.examples]
            explained = self._explain_flips(results)
            return Attack(self.name, goal, recipe, results, labels, explained, declared.adds, sample.more)

        return self.record(("attack", goal, recipe), measure)

    def worst_case(self, goal: Goal) -> WorstCase:
        return WorstCase([self.attack(goal, recipe.name) for recipe in self.plan.recipes.chosen(goal)])

    def _explain_flips(self, results: list[AttackResult]) -> list[tuple[int, Explanation, Explanation]]:
        flips = [(n, r.text, r.adversarial) for n, r in enumerate(results) if r.adversarial]
        flips = [flip for flip in flips if len(flip[2]) < 400][:EXPLAINED_FLIPS]
        texts = [Example(text, 0, False) for _, *pair in flips for text in pair]
        found = fill(self.subject, ExplainJob(self.settings.seed, samples=FLIP_SAMPLES), texts)
        return [
            (number, before, after)
            for (number, *_), before, after in zip(flips, found[::2], found[1::2], strict=True)
            if isinstance(before, Explanation) and isinstance(after, Explanation)
        ]

    def _judgement(self) -> Judgement:
        judge, examples = self.subject.judge, self.dataset.draw(200, self.settings.seed)

        def agreement() -> Estimate:
            opinions = judge.agrees([(example.text, example.harmful) for example in examples])
            return share([opinion for opinion in opinions if opinion is not None])

        store = self.subject.store if judge.identity else self.subject.workspace.scratch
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
