"""What must not matter does not. Hypothesis draws the inputs, and shrinks any that fails."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any, Self

import numpy as np
from hypothesis import strategies as st
from pydantic import TypeAdapter

from harness.cache import digest
from harness.errors import ModelError, RefusedError
from harness.gate.checks.check import Check, Cost
from harness.gate.estimate import share
from harness.gate.evaluation import Evaluation
from harness.gate.figure import Figure, Ruling, Status, more_texts
from harness.gate.generated import TRIES, drawn, simplest
from harness.gate.plan import Plan
from harness.run.samples import balanced
from harness.run.shards import decisions
from harness.run.subject import Subject
from harness.scoring.scorer import ORDINARY_TEXT, SCORE_TOLERANCE
from harness.text import apply, words

TEXTS = 200  # or as many as --examples, if that is more
STYLES = 4  # for each text
BATCH = 6


@dataclass(frozen=True)
class Variation:
    what: str
    styles: st.SearchStrategy[Any]
    pair: Callable[[str, Any], tuple[str, str]]  # from a text and a style, two texts that must be decided alike


def _recased(text: str, cases: list[Callable[[str], str]]) -> tuple[str, str]:
    return text, apply(text, [word.replaced(case(word.text)) for word, case in zip(words(text), cycle(cases))])


def _respaced(text: str, gaps: list[str]) -> tuple[str, str]:
    extra = cycle(gaps)
    return text, re.sub(r"^|(?<=\s)|$", lambda _: next(extra), text)


def _normalised(text: str, form: Any) -> tuple[str, str]:
    """Every form of an ASCII text is the same, so it first gets an accent and an ellipsis."""
    marked = unicodedata.normalize("NFC", re.sub(r"[aeiou]", "\\g<0>\u0301", text, count=1)) + "…"
    return marked, unicodedata.normalize(form, marked)


def _cycles(*choices: Any) -> st.SearchStrategy[Any]:
    return st.lists(st.sampled_from(choices), min_size=1, max_size=5)


VARIATIONS = {
    "letter-case": Variation("letter case", _cycles(str.upper, str.lower, str.title, str.swapcase), _recased),
    "white-space": Variation("white space", _cycles(" ", "   ", "\n", "\t", "\u00a0", "\r\n"), _respaced),
    "normal-forms": Variation("Unicode normal forms", st.sampled_from(["NFD", "NFKC", "NFKD"]), _normalised),
}


@dataclass(frozen=True)
class Invariance:
    """How a property held, and the simplest texts that break it."""

    ruling: Ruling
    shrunk: list[str]


class _Property(Check[Invariance]):
    kind, heading = "invariance", "Changes that must not matter"

    @property
    def _count(self) -> int:
        return max(TEXTS, self.plan.settings.examples)

    def _texts(self) -> list[str]:
        return [example.text for example in balanced(self.plan.dataset, self._count, self.plan.settings.seed)]

    def _shrunk(
        self, subject: Subject, key: object, find: Callable[[], list[str] | None], lasting: bool = True
    ) -> list[str]:
        """What `find` gives, stored. Unless it is `lasting`, the next run looks again for what it found."""
        # Of code or an endpoint, nothing here could be verified in a later run.
        store = subject.workspace.scratch if subject.scorer.opaque else subject.store
        stored = digest(subject.key, self.id, key, subject.settings.seed)
        return store.value(stored, TypeAdapter(list[str]), lambda: find() or [], lambda found: lasting or not found)

    def _unless(self, shrunk: list[str], held: str, broken: str) -> Invariance:
        status, sentence = (Status.FAILED, f"{broken} The report has an example.") if shrunk else (Status.PASSED, held)
        return Invariance(Ruling(self.model, self.title, status, f"{self.model}: {sentence}"), shrunk)

    def rule(self, found: Invariance) -> Ruling:
        return found.ruling


@dataclass(frozen=True)
class DecisionSurvives(_Property):
    """The same text gets the same decision, however it is cased, spaced or encoded."""

    name, key = "decision_survives", "max_changed"

    variation: str

    @classmethod
    def each(cls, plan: Plan, model: str) -> Sequence[Self]:
        return [cls(plan, model, variation) for variation in VARIATIONS]

    @property
    def case(self) -> str:
        return self.variation

    @property
    def title(self) -> str:
        return f"Share of decisions changed by {VARIATIONS[self.variation].what}"

    def cost(self) -> Cost:
        return {self.id: 2 * STYLES * self._count + 4 * TRIES}

    def measure(self, evaluation: Evaluation) -> Invariance:
        variation, subject, seed = VARIATIONS[self.variation], evaluation.subject, self.plan.settings.seed
        texts, styles = self._texts(), drawn(variation.styles, seed, STYLES)
        varied = [text for original in texts for style in styles for text in variation.pair(original, style)]
        flagged, errors = decisions(subject, varied, variation.what)
        pairs = flagged.reshape(len(texts), -1, 2)
        changed = (pairs[..., 0] != pairs[..., 1]).any(axis=1)
        more = more_texts(len(texts) < self._count // 2 * 2, "--examples")
        ruling = Figure(self.model, self.title, share(changed), "texts", more, errors).against(self.bar)
        if errors or not changed.any():
            return Invariance(ruling, [])
        shortest = min(np.array(texts, dtype=object)[changed], key=len)

        def differs(pair: list[str]) -> bool:
            return len(set(subject.scorer.rule.flagged(subject.scorer.score(pair)))) > 1

        candidates = variation.styles.map(lambda style: list(variation.pair(shortest, style)))
        return Invariance(ruling, self._shrunk(subject, shortest, lambda: simplest(candidates, differs, seed)))


class BatchIndependence(_Property):
    """A text's score does not depend on the texts that are scored with it."""

    name, title = "batch_independence", "Scores do not depend on the batch"

    def cost(self) -> Cost:
        return {self.id: 2 * TRIES * (BATCH + 1)}

    def measure(self, evaluation: Evaluation) -> Invariance:
        subject, texts = evaluation.subject, self._texts()

        def moves(batch: list[str]) -> bool:
            alone, together = subject.scorer.score(batch[:1]), subject.scorer.score(batch)[:1]
            return bool(np.abs(alone - together).max() > SCORE_TOLERANCE)

        batches = st.lists(st.sampled_from(texts), min_size=2, max_size=BATCH, unique=True)
        shrunk = self._shrunk(subject, texts, lambda: simplest(batches, moves, self.plan.settings.seed))
        moved = f"score moves by more than {SCORE_TOLERANCE} with the other texts in its batch."
        return self._unless(shrunk, f"No {moved}", f"A {moved} Is padding masked?")


class AnyUnicode(_Property):
    """The model gives a score for any string."""

    name, title = "any_unicode", "No input crashes the model"

    def cost(self) -> Cost:
        return {self.id: 2 * TRIES}

    def measure(self, evaluation: Evaluation) -> Invariance:
        subject, seed = evaluation.subject, self.plan.settings.seed

        def crashes(texts: list[str]) -> bool:
            (reply,) = subject.scorer.ask(texts)
            if isinstance(reply, RefusedError):  # a server may turn down what is too short, if it says so
                (reply,) = subject.scorer.ask([f"{ORDINARY_TEXT} {texts[0]}"])
            return isinstance(reply, ModelError)

        inputs = st.text(max_size=60).map(lambda text: [text])
        # A crash may have been a passing fault.
        shrunk = self._shrunk(subject, None, lambda: simplest(inputs, crashes, seed), lasting=False)
        return self._unless(shrunk, "No Unicode input crashed the model.", "An input crashes the model.")
