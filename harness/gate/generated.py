"""Inputs that Hypothesis draws from a seed, and shrinks when one breaks a property."""

from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import TypeVar

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

T = TypeVar("T")

TRIES = 50  # of one search, which may take as many again to shrink


def simplest(strategy: st.SearchStrategy[T], breaks: Callable[[T], bool], seed: int, tries: int = TRIES) -> T | None:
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


def drawn(strategy: st.SearchStrategy[T], seed: int, count: int) -> list[T]:
    """A few values at once, so that they can be scored in full batches."""
    values: list[T] = []

    def note(value: T) -> bool:
        values.append(value)
        return False

    simplest(strategy, note, seed, count)
    return values[:count]
