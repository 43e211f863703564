"""DoE, Ar and resilience on the same texts for every model, and the paper's claims about them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.stats import rankdata, spearmanr

from benchmarks.paper.runs import SEEDS, SETTINGS, evaluations
from benchmarks.workbench import header, row
from harness.attacks.search.result import Outcome
from harness.data import public
from harness.run.jobs import ExplainJob
from harness.run.shards import fill
from harness.settings import Goal
from harness.text import words

RESAMPLES = 2000
Texts = np.ndarray  # the numbers of some texts, with repeats
Statistic = Callable[[Texts], float]


@dataclass(frozen=True)
class Trial:
    """One architecture under the paper's attacks."""

    lengths: np.ndarray  # in words, for each text
    does: np.ndarray  # for each seed and text; NaN for a lone word
    outcomes: np.ndarray  # for each seed, recipe and text

    def _any(self, outcome: Outcome, recipes: slice = slice(None)) -> np.ndarray:
        return (self.outcomes[:, recipes] == outcome.value).any(axis=1)

    def of_seed(self, seed: int) -> "Trial":
        return Trial(self.lengths, self.does[seed, None], self.outcomes[seed, None])

    def doe(self, texts: Texts) -> float:
        return float(np.nanmean(self.does[:, texts]))

    def ar(self, texts: Texts, recipes: slice = slice(None), skipped_count: bool = False) -> float:
        """Of all these recipes together."""
        flipped = self._any(Outcome.FLIPPED, recipes)
        counted = flipped | self._any(Outcome.HELD, recipes) | (skipped_count & self._any(Outcome.SKIPPED, recipes))
        return float(1 - flipped[:, texts].sum() / counted[:, texts].sum())

    def resilience(self, texts: Texts) -> float:
        return self.ar(texts) / self.doe(texts)

    def link(self, texts: Texts, controlled: bool = True) -> float:
        """The rank correlation of a text's DoE with its being flipped, less what its length explains of both."""
        flipped = self._any(Outcome.FLIPPED)
        kept = ((flipped | self._any(Outcome.HELD)) & ~np.isnan(self.does))[:, texts]
        columns = (np.broadcast_to(self.lengths, flipped.shape), self.does, flipped)
        length, *pair = (rankdata(column[:, texts][kept]) for column in columns)
        left = [ranks - np.polyval(np.polyfit(length, ranks, int(controlled)), length) for ranks in pair]
        return float(np.corrcoef(*left)[0, 1])


def trials() -> dict[str, Trial]:
    dataset, found = public.davidson(), {}
    for name in SEEDS:
        does, outcomes = [], []
        for evaluation in evaluations(name, dataset):
            examples, attacks = evaluation.examples(Goal.ANY_LABEL), evaluation.worst_case(Goal.ANY_LABEL).attacks
            if errors := [error for attack in attacks for error in attack.errors]:
                raise SystemExit(errors[0])
            does.append(
                [
                    explanation.doe
                    for explanation in fill(evaluation.subject, ExplainJob(SETTINGS.seed, SETTINGS.explainer), examples)
                ]
            )
            outcomes.append([[result.outcome.value for result in attack.results] for attack in attacks])
        lengths = np.array([len(words(example.text)) for example in examples])
        found[name] = Trial(lengths, np.array(does, dtype=float), np.array(outcomes))
    return found


def estimate(statistic: Statistic) -> tuple[float, float, float]:
    """With a 95% bootstrap interval. Every statistic gets the same resamples, so differences are paired."""
    resamples = np.random.default_rng(0).integers(SETTINGS.examples, size=(RESAMPLES, SETTINGS.examples))
    lower, upper = np.nanquantile([statistic(texts) for texts in resamples], (0.025, 0.975))
    return statistic(np.arange(SETTINGS.examples)), lower, upper


def _shown(statistic: Statistic, digits: int = 3) -> str:
    return "{:.{digits}f} [{:.{digits}f}, {:.{digits}f}]".format(*estimate(statistic), digits=digits)


def report(found: dict[str, Trial]) -> None:
    every, measures = np.arange(SETTINGS.examples), ((Trial.doe, 3), (Trial.ar, 3), (Trial.resilience, 2))
    seeds = {name: [trial.of_seed(seed) for seed in range(len(trial.does))] for name, trial in found.items()}
    header("Model", "DoE", "Worst-case Ar", "Resilience", "DoE by seed", "Ar by seed")
    for name, trial in found.items():
        by_seed = (", ".join(f"{measure(one, every):.3f}" for one in seeds[name]) for measure, _ in measures[:2])
        row(f"`{name}`", *(_shown(measure.__get__(trial), digits) for measure, digits in measures), *by_seed)
    header("Ar, and with skipped texts as correct", *SETTINGS.recipe, "Worst case")
    choices = [*(slice(number, number + 1) for number in range(len(SETTINGS.recipe))), slice(None)]
    for name, trial in found.items():
        row(f"`{name}`", *(f"{trial.ar(every, one):.2f}, {trial.ar(every, one, True):.2f}" for one in choices))
    header("Difference", "DoE", "Worst-case Ar", "Resilience")
    for first, second in combinations(("bert", "lstm", "cnn"), 2):
        a, b = found[first], found[second]
        gaps = (_shown(lambda t, m=measure, a=a, b=b: m(a, t) - m(b, t), digits) for measure, digits in measures)
        row(f"`{first}` − `{second}`", *gaps)
    header("A text's DoE against its being flipped", "Plain", "Controlled for length")
    for name, trial in found.items():
        row(f"`{name}`", _shown(lambda texts, trial=trial: trial.link(texts, False), 2), _shown(trial.link, 2))
    for names in (("bert", "lstm", "cnn"), tuple(found)):
        points = [(one.doe(every), one.ar(every)) for name in names for one in seeds[name]]
        print(f"\nRank correlation of DoE with Ar over the {len(points)} runs of {', '.join(names)}:", end=" ")
        print(f"{spearmanr(points).statistic:.2f}")
