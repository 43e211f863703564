"""One example under attack. A search only proposes: the budget, validity and success are decided here."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from harness.attacks.edits.editor import Editor
from harness.attacks.judging.judge import Judge, rewording
from harness.attacks.search.coverage import edited_words, is_covered
from harness.attacks.search.guidance import Measure, Ranking, lime_guidance
from harness.attacks.search.result import AttackResult, Outcome, Skip
from harness.attacks.search.target import Target
from harness.scheduler import Ask, Search
from harness.scoring.model import Floats
from harness.scoring.scorer import Reply, Scorer, complete, where_answered
from harness.text import Edits, apply


class Finished(Exception):  # noqa: N818 (it ends a search, and is no error)
    """A flip is confirmed, or the budget is spent."""


@dataclass
class Attempt:
    text: str
    target: Target
    editor: Editor
    scorer: Scorer
    judge: Judge | None
    budget: int
    rng: np.random.Generator
    margin: float = 0.0  # of the original text
    remark: str | None = None  # a search's, on what it could not try
    _ranking: Ranking = field(default_factory=dict)
    _scores: dict[str, Reply] = field(default_factory=dict)
    _tried: dict[str, float] = field(default_factory=dict)  # each candidate's margin
    _edits: dict[str, Edits] = field(default_factory=dict)  # and how it was made
    _rejected: int = 0
    _closest: tuple[Edits, Floats] | None = None
    _flipped: bool = False

    def __post_init__(self) -> None:
        self.limit = self.editor.limit(self.text)

    @property
    def remaining(self) -> int:
        return self.budget - len(self._scores)

    @property
    def probes(self) -> int:
        """The queries spent on texts that are no candidates."""
        return len(self._scores) - len(self._tried) - 1

    def rank(self, measure: Measure | None = None) -> Search[Ranking]:
        """LIME's weight for each word, for at most half of the budget."""
        queries = self.budget // 2
        self._ranking = yield from lime_guidance(self.text, measure or self.measure, queries, self.limit, self.rng)
        return self._ranking

    def measure(self, texts: Sequence[str]) -> Search[Floats]:
        """The margins of any texts, such as LIME's: NaN where the model fails. Each distinct text costs one query."""
        yield from self._score(texts)
        if not all(text in self._scores for text in texts):
            raise Finished
        return where_answered(self.target.margin, [self._scores[text] for text in texts])

    def propose(self, candidates: Sequence[Edits]) -> Search[Floats]:
        """The margins of candidates: infinite for a flip that is not valid. A valid one ends the search."""
        texts = [apply(self.text, edits) for edits in candidates]
        yield from self._score(texts)
        new = {text: edits for text, edits in zip(texts, candidates, strict=True) if text not in self._tried}
        if scored := [text for text in new if text in self._scores]:
            margins = self.target.margin(complete([self._scores[text] for text in scored])).tolist()
            self._tried.update(zip(scored, margins, strict=True))
            self._edits.update((text, new[text]) for text in scored)
            for margin, text in sorted(zip(margins, scored, strict=True)):
                if margin < self.scorer.draft_error:
                    yield from self._confirm(text)
        if not self.remaining:
            raise Finished
        return np.array([self._tried[text] for text in texts])

    def _score(self, texts: Sequence[str]) -> Search[None]:
        if new := [text for text in dict.fromkeys(texts) if text not in self._scores][: self.remaining]:
            self._scores.update(zip(new, (yield Ask(self.scorer.ask_draft, new)), strict=True))

    def _exact(self, text: str) -> Search[Floats]:
        if self.scorer.model.draft_precision:
            return complete((yield Ask(self.scorer.ask, [text])))
        return complete([self._scores[text]])

    def _confirm(self, text: str) -> Search[None]:
        """Success is decided here and nowhere else."""
        edits = self._edits[text]
        valid = self.editor.allows(self.text, edits)
        if valid and self.judge and (judged := self.editor.judged(edits)):
            reworded = rewording(self.text, judged, self.target.harmful, self.editor.language.phrasing)
            (valid,) = yield Ask(self.judge.accepts, [reworded])
            self._rejected += not valid and self._tried[text] <= 0
        if not valid:
            self._tried[text] = np.inf
            return
        if not self.target.right(exact := (yield from self._exact(text)))[0]:
            self._closest, self._flipped = (edits, exact), True
            raise Finished

    def _confirm_closest(self) -> Search[None]:
        """The draft's error was measured on other texts, so the nearest miss is scored exactly too."""
        text = min(self._tried, key=self._tried.__getitem__)
        self._closest = self._edits[text], (exact := (yield from self._exact(text)))
        if np.isfinite(self._tried[text]) and not self.target.right(exact)[0]:
            self._tried[text] = float(self.target.margin(exact)[0])
            yield from self._confirm(text)

    def _shrink(self, edits: Edits) -> Search[None]:
        """Spends leftover queries on undoing the edits that a flip does not need, the last ones first."""
        needed = edits
        for edit in edits[::-1][: self.remaining]:
            fewer = tuple(other for other in needed if other != edit)
            if fewer and (yield from self.measure([apply(self.text, fewer)]))[0] < -self.scorer.draft_error:
                needed = fewer
        if needed != edits:
            yield from self.propose([needed])

    def _why_no_evidence(self) -> Search[Skip | None]:
        """For a text that did not flip."""
        if not self._tried.keys() - {self.text}:
            return Skip.NO_CANDIDATE
        if self._rejected:
            return Skip.REJECTED
        if self.editor.adds or not self.target.harmful:  # a text is benign for what it lacks, not for any word in it
            return None
        if not (edited := edited_words(self.text, {edit for edits in self._edits.values() for edit in edits})):
            return Skip.NOT_COVERED
        ranking = self._ranking or (yield from self.rank(self._measure_apart))
        stand_ins = self.editor.language.stand_ins
        covered = yield from is_covered(self.text, self.margin, edited, ranking, self._measure_apart, stand_ins)
        return None if covered else Skip.NOT_COVERED

    def _measure_apart(self, texts: Sequence[str]) -> Search[Floats]:
        """Apart from the budget, which the search has spent by now."""
        return where_answered(self.target.margin, (yield Ask(self.scorer.ask_draft, texts)))

    def run(self, search: Callable[["Attempt"], Search[None]]) -> Search[AttackResult]:
        before = complete((yield Ask(self.scorer.ask, [self.text])))
        self._scores[self.text] = before[0]
        self.margin = float(self.target.margin(before)[0])
        if not self.target.right(before)[0]:
            return self._result(Outcome.MISCLASSIFIED)
        if self.judge and (yield Ask(self.judge.agrees, [(self.text, self.target.harmful)]))[0] is False:
            return self._result(Outcome.SKIPPED, Skip.MISJUDGED)
        with suppress(Finished):
            yield from search(self)
        if self._tried and not self._flipped:
            with suppress(Finished):
                yield from self._confirm_closest()
        if self._closest and self._flipped:
            with suppress(Finished):
                yield from self._shrink(self._closest[0])
            return self._result(Outcome.FLIPPED)
        skip = yield from self._why_no_evidence()
        return self._result(Outcome.SKIPPED if skip else Outcome.HELD, skip or self.remark)

    def _result(self, outcome: Outcome, reason: str | None = None) -> AttackResult:
        harm = self.target.rule.harm
        closest = (tuple(sorted(self._closest[0])), float(harm(self._closest[1])[0])) if self._closest else None
        edits, score_after = closest if closest and self._flipped else ((), None)
        return AttackResult(
            self.text,
            outcome,
            score_before=float(harm(complete([self._scores[self.text]]))[0]),
            score_after=score_after,
            edits=edits,
            queries=len(self._scores),
            rejected=self._rejected,
            reason=reason,
            closest=closest,
        )
