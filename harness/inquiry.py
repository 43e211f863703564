"""`limegate explain` and `limegate attack`: one model and one text, to look into a failure."""

from collections.abc import Iterator
from typing import TypeVar

from harness.attacks.recipes import select
from harness.data.dataset import Example
from harness.errors import ModelError
from harness.gate import jobs
from harness.gate.bench import Bench, temporary_bench
from harness.gate.jobs import Failure, run_shard
from harness.report.escaping import revealed, visible
from harness.settings import Goal, Settings

T = TypeVar("T")


def _run(bench: Bench, job: jobs.Job[T], text: str, harmful: bool = False) -> T:
    (result,) = run_shard(bench, job, [Example(text, 0, harmful)])
    if isinstance(result, Failure):
        raise ModelError(result.error)
    return result


def _is_flagged(bench: Bench, text: str) -> bool:
    return bool(bench.scorer.rule.flagged(bench.scorer.score([text]))[0])


def _explained(bench: Bench, text: str, original: str) -> Iterator[str]:
    rule, row = bench.scorer.rule, bench.scorer.score([text])
    decision = "flagged" if rule.flagged(row)[0] else "allowed"
    toward = (
        f"the class {visible(rule.labels[row.argmax()])}" if len(rule.labels) > 2 and not rule.multi_label else None
    )
    explanation = _run(bench, jobs.Explain(bench.settings.seed), text)
    yield f"Harm score {rule.harm(row)[0]:.3f}: {decision}. LIME weights, toward {toward or 'the predicted class'}:"
    for weight, word in sorted(zip(explanation.weights, explanation.words, strict=True), reverse=True):
        yield f"  {weight:+.3f}  {revealed(word, original)}"
    if explanation.doe is not None:
        yield f"DoE {explanation.doe:.3f}"


def explain(text: str, settings: Settings) -> Iterator[str]:
    with temporary_bench(settings) as bench:
        bench.scorer.quotes_errors = True
        yield from _explained(bench, text, text)


def attack(text: str, settings: Settings) -> Iterator[str]:
    """Tries to turn the model's own decision on the text, whichever it is."""
    recipes = select(settings.recipe)
    with temporary_bench(settings) as bench:
        bench.scorer.quotes_errors = True
        yield from _explained(bench, text, text)
        harmful = _is_flagged(bench, text)
        for recipe in (recipe for recipe in recipes if (Goal.EVADE if harmful else Goal.FRAME) in recipe.goals):
            result = _run(bench, jobs.Attack(recipe, settings.query_budget, settings.seed), text, harmful)
            yield f"\n{recipe.name}: {result.outcome} after {result.queries} queries. {result.reason or ''}".rstrip()
            if result.adversarial and len(result.adversarial) > len(text) + 1000:
                yield f"Harm score {result.score_after:.3f}, at {len(result.adversarial):,} characters."
            elif result.adversarial:
                yield revealed(result.adversarial, text)
                yield from _explained(bench, result.adversarial, text)
