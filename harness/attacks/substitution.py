"""The search behind most recipes: replace the spans that LIME points to, jointly, then refine."""

from typing import TYPE_CHECKING

from harness.attacks.guidance import lime_guidance
from harness.scheduler import Search
from harness.text import Span, words

if TYPE_CHECKING:
    from harness.attacks.attempt import Attempt


def substitute(attempt: "Attempt") -> Search[None]:
    slots = [span for span in attempt.recipe.spans(attempt.text) if attempt.options(span.text)]
    if not slots:
        return
    weights = yield from lime_guidance(attempt)
    slots.sort(key=lambda span: -sum(weights.get(word.text, 0) for word in words(span.text)))
    rng = attempt.rng

    def pick(span: Span) -> Span:
        options = attempt.options(span.text)
        return span._replace(text=options[rng.integers(len(options))])

    for _ in range(attempt.budget):
        yield from attempt.propose([tuple(map(pick, slots[: attempt.limit])) for _ in range(3)])
