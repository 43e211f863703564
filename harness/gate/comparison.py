"""The candidate against the model in production, on the same examples and each at its own threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from harness.attacks.result import ATTACKED, AttackResult, Outcome, error_reasons
from harness.data.dataset import Example
from harness.gate import policy
from harness.gate.bench import Bench
from harness.gate.checks import LEAST_EXAMPLES, Check, Figure
from harness.gate.clean import clean_scores
from harness.gate.estimate import Estimate, paired_difference, share
from harness.gate.evaluation import Evaluation
from harness.gate.findings import MORE_EXAMPLES
from harness.gate.shards import as_decisions, attack_results, decisions
from harness.scoring.model import Flags
from harness.settings import Goal

FLOOR = 0.1


@dataclass(frozen=True)
class Comparison:
    """The share of the same texts that each model gets right."""

    candidate: Estimate
    baseline: Estimate
    gain: Figure

    def loses_at_most(self, margin: float) -> Check:
        check = self.gain.at_least(-margin)
        ours, theirs = self.candidate.value, self.baseline.value
        if ours is None or theirs is None:
            return check
        sentence = f"{check.sentence} The candidate gets {ours:.1%} right and the baseline {theirs:.1%}."
        floor = (
            f"{check.model}: {check.title} says little. Both are at the floor, with {max(ours, theirs):.0%} at best."
        )
        return replace(check, sentence=sentence, caveat=floor if max(ours, theirs) <= max(margin, FLOOR) else None)


def _compared(model: str, title: str, unit: str, both: Sequence[tuple[Flags, list[str]]]) -> Comparison:
    (ours, our_errors), (theirs, their_errors) = both
    errors = our_errors + [f"Baseline: {error}" for error in their_errors]
    # Where a model failed, nothing is known of which is better.
    gain = Estimate() if errors else paired_difference(ours, theirs)
    figure = Figure(model, title, gain, unit, MORE_EXAMPLES, errors)
    return Comparison(Estimate() if errors else share(ours), share(theirs), figure)


def under_attack(evaluation: Evaluation, goal: Goal, recipe: str) -> Comparison:
    """Each model must get the original right, hold against its own attack, and withstand the other's flip."""
    assert evaluation.baseline
    examples = evaluation.examples(goal)
    ours = evaluation.attack(goal, recipe).results
    theirs = attack_results(evaluation.baseline, evaluation.dataset, goal, recipe, examples)
    outcomes = [{one.outcome, other.outcome} for one, other in zip(ours, theirs, strict=True)]
    # A text that was never attacked is no evidence for either model.
    counted = np.array([seen != {Outcome.SKIPPED} for seen in outcomes], dtype=bool)
    attacked = sum(bool(seen & ATTACKED) for seen in outcomes)
    sides = ((evaluation.bench, ours, theirs), (evaluation.baseline, theirs, ours))
    both = [_withstands(bench, examples, own, other) for bench, own, other in sides]
    title = policy.baseline_title(goal, recipe)
    compared = _compared(evaluation.name, title, "texts", [(right[counted], errors) for right, errors in both])
    if attacked < LEAST_EXAMPLES:
        return replace(compared, gain=replace(compared.gain, estimate=Estimate(count=attacked), unit="attacked texts"))
    return compared


def _withstands(
    bench: Bench, examples: list[Example], own: list[AttackResult], other: list[AttackResult]
) -> tuple[Flags, list[str]]:
    right = np.array([result.outcome in (Outcome.HELD, Outcome.SKIPPED) for result in own], dtype=bool)
    flips = {index: text for index, result in enumerate(other) if right[index] and (text := result.adversarial)}
    flagged, errors = decisions(bench, list(flips.values()), "the other model's flips")
    right[list(flips)] = flagged == [examples[index].harmful for index in flips]
    return right, errors + error_reasons(own)


def on_benign_texts(evaluation: Evaluation) -> Comparison:
    assert evaluation.baseline
    both = [
        as_decisions(bench, [r for e, r in clean_scores(bench, evaluation.dataset).items() if not e.harmful])
        for bench in (evaluation.bench, evaluation.baseline)
    ]
    return _compared(
        evaluation.name, policy.BASELINE_BENIGN, "benign texts", [(~flags, errors) for flags, errors in both]
    )
