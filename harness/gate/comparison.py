"""The candidate against the model in production, on the same examples and each at its own threshold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harness.attacks.result import ATTACKED, AttackResult, Outcome, error_reasons
from harness.data.dataset import Example
from harness.gate import policy
from harness.gate.bench import Bench
from harness.gate.checks import LEAST_EXAMPLES, Figure
from harness.gate.clean import clean_scores, more_clean_texts, unit_of
from harness.gate.estimate import Estimate, paired_difference, share
from harness.gate.evaluation import Evaluation
from harness.gate.findings import Comparison
from harness.gate.robustness import in_doubt
from harness.gate.shards import as_decisions, attack_results, decisions
from harness.scoring.model import Flags
from harness.settings import Goal


def _compared(gain: Figure, both: Sequence[tuple[Flags, list[str]]]) -> Comparison:
    """`gain` lacks only its estimate and its errors."""
    (ours, our_errors), (theirs, their_errors) = both
    if errors := our_errors + [f"Baseline: {error}" for error in their_errors]:
        # Where a model failed, nothing is known of which is better.
        return Comparison(gain.model, Estimate(), Estimate(), replace(gain, errors=errors))
    return Comparison(gain.model, share(ours), share(theirs), replace(gain, estimate=paired_difference(ours, theirs)))


def under_attack(evaluation: Evaluation, goal: Goal, recipe: str) -> Comparison:
    """Each model must get the original right, hold against its own attack, and withstand the other's flip."""

    def measure() -> Comparison:
        assert evaluation.baseline
        examples, attack = evaluation.examples(goal), evaluation.attack(goal, recipe)
        ours, theirs = attack.results, attack_results(evaluation.baseline, evaluation.dataset, goal, recipe, examples)
        outcomes = [{one.outcome, other.outcome} for one, other in zip(ours, theirs, strict=True)]
        doubted = np.array([one.doubted and not other.doubted for one, other in zip(ours, theirs, strict=True)])
        # A text that was never attacked is no evidence for either model.
        counted = np.array([seen != {Outcome.SKIPPED} for seen in outcomes], dtype=bool) | doubted
        attacked = sum(bool(seen & ATTACKED) for seen in outcomes)
        sides = ((evaluation.bench, ours, theirs), (evaluation.baseline, theirs, ours))
        both = [_withstands(bench, examples, own, other) for bench, own, other in sides]
        gain = Figure(evaluation.name, policy.baseline_title(goal, recipe), Estimate(), "texts", attack.more)
        compared = _compared(gain, [(right[counted], errors) for right, errors in both])
        if attacked < LEAST_EXAMPLES:
            too_few = replace(attack.ar, title=gain.title, estimate=Estimate(count=attacked))
            return replace(compared, gain=replace(too_few, errors=compared.gain.errors))
        (our_rights, _), (their_rights, _) = both
        if count := int((doubted & our_rights)[counted].sum()):
            at_worst = paired_difference((our_rights & ~doubted)[counted], their_rights[counted])
            return replace(compared, gain=in_doubt(compared.gain, at_worst, count, attack.more))
        return compared

    return evaluation.record(("comparison", goal, recipe), measure)


def _withstands(
    bench: Bench, examples: list[Example], own: list[AttackResult], other: list[AttackResult]
) -> tuple[Flags, list[str]]:
    right = np.array([result.outcome in (Outcome.HELD, Outcome.SKIPPED) for result in own], dtype=bool)
    flips = {index: text for index, result in enumerate(other) if right[index] and (text := result.adversarial)}
    flagged, errors = decisions(bench, list(flips.values()), "the other model's flips")
    right[list(flips)] = flagged == [examples[index].harmful for index in flips]
    return right, errors + error_reasons(own)


def on_unedited_texts(evaluation: Evaluation, harmful: bool) -> Comparison:
    """Under a strong attack both models lose nearly every text, which hides what one has lost without any."""

    def right(bench: Bench) -> tuple[Flags, list[str]]:
        scores = clean_scores(bench, evaluation.dataset)
        flagged, errors = as_decisions(bench, [score for one, score in scores.items() if one.harmful == harmful])
        return flagged == harmful, errors

    def measure() -> Comparison:
        assert evaluation.baseline
        title, remedy = policy.BASELINE_UNEDITED[harmful], more_clean_texts(evaluation.clean_scores, harmful)
        gain = Figure(evaluation.name, title, Estimate(), unit_of(harmful), remedy)
        return _compared(gain, [right(evaluation.bench), right(evaluation.baseline)])

    return evaluation.record(("comparison", harmful), measure)
