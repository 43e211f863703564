"""Changes that must not matter, drawn by Hypothesis. A failure is shrunk to its simplest example."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from random import Random
from typing import Any, TypeVar

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample
from pydantic import TypeAdapter

from harness.cache import digest
from harness.data.dataset import Dataset
from harness.errors import ModelError, RefusedError
from harness.gate import policy
from harness.gate.bench import Bench
from harness.gate.checks import Check, Figure, Status, more_texts
from harness.gate.estimate import share
from harness.gate.samples import balanced
from harness.gate.shards import decisions
from harness.scoring.scorer import ORDINARY_TEXT, SCORE_TOLERANCE
from harness.settings import Settings
from harness.text import apply, words

T = TypeVar("T")

TEXTS = 200  # or as many as --examples, if that is more
STYLES = 4  # for each text
TRIES = 50  # of one search by Hypothesis, which may take as many again to shrink
BATCH = 6


@dataclass(frozen=True)
class Variation:
    styles: st.SearchStrategy[Any]
    pair: Callable[[str, Any], tuple[str, str]]  # from a text and a style, two texts that must be decided alike


def _recased(text: str, cases: list[Callable[[str], str]]) -> tuple[str, str]:
    return text, apply(text, [word._replace(text=case(word.text)) for word, case in zip(words(text), cycle(cases))])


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
    policy.LETTER_CASE: Variation(_cycles(str.upper, str.lower, str.title, str.swapcase), _recased),
    policy.WHITE_SPACE: Variation(_cycles(" ", "   ", "\n", "\t", "\u00a0", "\r\n"), _respaced),
    policy.NORMAL_FORMS: Variation(st.sampled_from(["NFD", "NFKC", "NFKD"]), _normalised),
}


@dataclass(frozen=True)
class Invariance:
    """The share of texts whose decision changed, and the simplest pair that shows it."""

    changed: Figure
    shrunk: list[str]


@dataclass(frozen=True)
class Property:
    """What must hold of every input, and the simplest texts that break it."""

    holds: Check
    shrunk: list[str]


def _simplest(strategy: st.SearchStrategy[T], breaks: Callable[[T], bool], seed: int, tries: int = TRIES) -> T | None:
    seen: dict[str, bool] = {}
    raised: list[Exception] = []  # kept from Hypothesis, which would add the texts to it as a note

    def bounded(value: T) -> bool:
        try:
            if repr(value) not in seen and len(seen) < 2 * tries and not raised:
                seen[repr(value)] = breaks(value)
        except Exception as error:
            raised.append(error)
        return seen.get(repr(value), False)

    rules = hypothesis.settings(
        max_examples=tries,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    found = None
    with suppress(NoSuchExample):
        found = hypothesis.find(strategy, bounded, settings=rules, random=Random(seed))
    if raised:
        raise raised[0]
    return found


def _drawn(strategy: st.SearchStrategy[T], seed: int) -> list[T]:
    """A few values at once, so that they can be scored in full batches."""
    values: list[T] = []

    def note(value: T) -> bool:
        values.append(value)
        return False

    _simplest(strategy, note, seed, STYLES)
    return values[:STYLES]


def _remembered(bench: Bench, key: object, find: Callable[[], list[str] | None]) -> list[str]:
    # A crash may have been a passing fault, so the next run tries again.
    lasting = (lambda found: not found) if key == policy.UNICODE else None
    stored = digest(bench.key, key, bench.settings.seed)
    store = bench.scratch if bench.scorer.opaque else bench.store  # nothing here could be verified in a later run
    return store.value(stored, TypeAdapter(list[str]), lambda: find() or [], lasting)


def text_count(settings: Settings) -> int:
    return max(TEXTS, settings.examples)


def _some_texts(bench: Bench, dataset: Dataset) -> list[str]:
    return [example.text for example in balanced(dataset, text_count(bench.settings), bench.settings.seed)]


def invariance(bench: Bench, title: str, dataset: Dataset) -> Invariance:
    variation, scorer, seed = VARIATIONS[title], bench.scorer, bench.settings.seed
    texts = _some_texts(bench, dataset)
    styles = _drawn(variation.styles, seed)
    varied = [text for original in texts for style in styles for text in variation.pair(original, style)]
    flagged, errors = decisions(bench, varied, title)
    pairs = flagged.reshape(len(texts), -1, 2)
    changed = (pairs[..., 0] != pairs[..., 1]).any(axis=1)
    more = more_texts(len(texts) < text_count(bench.settings) // 2 * 2, "--examples")
    figure = Figure(bench.name, title, share(changed), "texts", more, errors)
    if errors or not changed.any():
        return Invariance(figure, [])
    shortest = min(np.array(texts, dtype=object)[changed], key=len)

    def shrink() -> list[str] | None:
        pairs = variation.styles.map(lambda style: list(variation.pair(shortest, style)))
        return _simplest(pairs, lambda pair: len(set(scorer.rule.flagged(scorer.score(pair)))) > 1, seed)

    return Invariance(figure, _remembered(bench, (title, shortest), shrink))


def _property(bench: Bench, title: str, shrunk: list[str], held: str, broken: str) -> Property:
    status, sentence = (Status.FAILED, f"{broken} The report has an example.") if shrunk else (Status.PASSED, held)
    return Property(Check(bench.name, title, status, f"{bench.name}: {sentence}"), shrunk)


def batch_independence(bench: Bench, dataset: Dataset) -> Property:
    texts = _some_texts(bench, dataset)

    def moves(batch: list[str]) -> bool:
        alone, together = bench.scorer.score(batch[:1]), bench.scorer.score(batch)[:1]
        return bool(np.abs(alone - together).max() > SCORE_TOLERANCE)

    batches = st.lists(st.sampled_from(texts), min_size=2, max_size=BATCH, unique=True)
    shrunk = _remembered(bench, (policy.BATCHING, texts), lambda: _simplest(batches, moves, bench.settings.seed))
    moved = f"score moves by more than {SCORE_TOLERANCE} with the other texts in its batch."
    return _property(bench, policy.BATCHING, shrunk, f"No {moved}", f"A {moved} Is padding masked?")


def any_unicode(bench: Bench) -> Property:
    def crashes(texts: list[str]) -> bool:
        (reply,) = bench.scorer.ask(texts)
        if isinstance(reply, RefusedError):  # a server may turn down what is too short, if it says so
            (reply,) = bench.scorer.ask([f"{ORDINARY_TEXT} {texts[0]}"])
        return isinstance(reply, ModelError)

    inputs = st.text(max_size=60).map(lambda text: [text])
    shrunk = _remembered(bench, policy.UNICODE, lambda: _simplest(inputs, crashes, bench.settings.seed))
    return _property(
        bench, policy.UNICODE, shrunk, "No Unicode input crashed the model.", "An input crashes the model."
    )
