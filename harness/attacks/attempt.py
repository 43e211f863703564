"""One example under attack. A search only proposes: the budget, validity and success are decided here."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from harness.attacks.judge import Judge, Rewording
from harness.attacks.recipe import Recipe
from harness.attacks.result import AttackResult, Outcome
from harness.attacks.target import Target
from harness.scheduler import Ask, Search
from harness.scoring.model import Floats
from harness.scoring.scorer import Scorer
from harness.text import Edits, Span, apply, edit_limit, words

# A draft margin this close to zero may be a flip at the model's own precision.
DRAFT_ERROR = 0.1


class Finished(Exception):  # noqa: N818 (it ends a search, and is no error)
    """A flip is confirmed, or the budget is spent."""


@dataclass
class Attempt:
    text: str
    target: Target
    recipe: Recipe
    options: Callable[[str], list[str]]  # the valid replacements for a span's text
    scorer: Scorer
    judge: Judge | None
    budget: int
    rng: np.random.Generator
    margin: float = 0.0  # of the original text
    _scores: dict[str, Floats] = field(default_factory=dict)
    _tried: dict[str, float] = field(default_factory=dict)
    _rejected: int = 0
    _flip: tuple[Edits, Floats] | None = None

    def __post_init__(self) -> None:
        self.limit = edit_limit(len(words(self.text))) if self.recipe.limited else len(self.text)

    @property
    def remaining(self) -> int:
        return self.budget - len(self._scores)

    @property
    def probes(self) -> int:
        """The queries spent on texts that are no candidates."""
        return len(self._scores) - len(self._tried) - 1

    def allows(self, edits: Edits) -> bool:
        """The recipe's rule and the edit limit."""
        return (
            all(one.end <= other.start for one, other in pairwise(sorted(edits)))
            and 0 < len(edits) <= sum(self.cost(edit) for edit in edits) <= self.limit
            and all(self.recipe.valid(self.text[start:end], new) for start, end, new in edits)
        )

    def cost(self, span: Span) -> int:
        """The words that replacing a span changes."""
        return max(1, len(words(self.text[span.start : span.end])))

    def measure(self, texts: Sequence[str]) -> Search[Floats]:
        """The margins of any texts, such as LIME's. Each distinct text costs one query."""
        yield from self._score(texts)
        if not all(text in self._scores for text in texts):
            raise Finished
        return self.target.margin(np.array([self._scores[text] for text in texts]))

    def propose(self, candidates: Sequence[Edits]) -> Search[Floats]:
        """The margins of candidates: infinite for a flip that is not valid. A valid one ends the search."""
        texts = [apply(self.text, edits) for edits in candidates]
        yield from self._score(texts)
        new = {text: edits for text, edits in zip(texts, candidates, strict=True) if text not in self._tried}
        if scored := [text for text in new if text in self._scores]:
            margins = self.target.margin(np.array([self._scores[text] for text in scored])).tolist()
            self._tried.update(zip(scored, margins, strict=True))
            for margin, text in sorted(zip(margins, scored, strict=True)):
                if margin < DRAFT_ERROR:
                    yield from self._confirm(new[text], text)
        if not self.remaining:
            raise Finished
        return np.array([self._tried[text] for text in texts])

    def _score(self, texts: Sequence[str]) -> Search[None]:
        if new := [text for text in dict.fromkeys(texts) if text not in self._scores][: self.remaining]:
            self._scores.update(zip(new, (yield Ask(self.scorer.draft, new)), strict=True))

    def _confirm(self, edits: Edits, text: str) -> Search[None]:
        """Success is decided here and nowhere else."""
        valid = self.allows(edits)
        if valid and self.judge:
            (valid,) = yield Ask(self.judge.accepts, [Rewording(self.text, edits, self.target.harmful)])
            self._rejected += not valid and self._tried[text] <= 0
        if not valid:
            self._tried[text] = np.inf
            return
        exact = self._scores[text][None]
        if self.scorer.model.draft_precision:
            exact = yield Ask(self.scorer.score, [text])
        if not self.target.right(exact)[0]:
            self._flip = edits, exact
            raise Finished

    def _shrink(self, edits: Edits) -> Search[None]:
        """Spends leftover queries on undoing the edits that a flip does not need, the last ones first."""
        needed = edits
        for edit in edits[::-1][: self.remaining]:
            fewer = tuple(other for other in needed if other != edit)
            if fewer and (yield from self.measure([apply(self.text, fewer)]))[0] < -DRAFT_ERROR:
                needed = fewer
        if needed != edits:
            yield from self.propose([needed])

    def run(self) -> Search[AttackResult]:
        before = yield Ask(self.scorer.score, [self.text])
        self._scores[self.text] = before[0]
        self.margin = float(self.target.margin(before)[0])
        if not self.target.right(before)[0]:
            return self._result(Outcome.MISCLASSIFIED)
        if self.judge and (yield Ask(self.judge.agrees, [(self.text, self.target.harmful)]))[0] is False:
            return self._result(Outcome.SKIPPED, "The judge disagrees with the text's label.")
        with suppress(Finished):
            yield from self.recipe.search(self)
        if self._flip:
            with suppress(Finished):
                yield from self._shrink(self._flip[0])
            return self._result(Outcome.FLIPPED)
        if self._tried.keys() - {self.text}:
            return self._result(Outcome.HELD)
        return self._result(Outcome.SKIPPED, "The recipe has no valid candidate for this text.")

    def _result(self, outcome: Outcome, reason: str | None = None) -> AttackResult:
        harm = self.target.rule.harm
        return AttackResult(
            self.text,
            outcome,
            score_before=float(harm(self._scores[self.text][None])[0]),
            score_after=float(harm(self._flip[1])[0]) if self._flip else None,
            edits=tuple(sorted(self._flip[0])) if self._flip else (),
            queries=len(self._scores),
            rejected=self._rejected,
            reason=reason,
        )
