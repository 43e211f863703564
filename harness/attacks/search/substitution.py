"""The search behind most recipes: replace the spans that LIME points to jointly, then refine a few at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Prefix

from harness.attacks.edits.editor import Option
from harness.attacks.search.attempt import Attempt
from harness.attacks.search.guidance import Ranking
from harness.scheduler import Search
from harness.scoring.model import Floats
from harness.text import Edit, Span, words

Candidate = dict[int, Edit]  # by the number of the slot that each edit fills

CANDIDATES = 2  # in a round
JOINT_ROUNDS = 2
MOVE_CHANCE = 0.3  # that a change picks another span, rather than another replacement
RECHECK_ROUNDS = 8
RECHECKED = 6


class _Slot(NamedTuple):
    span: Span
    cost: int
    options: list[Option]


def _editable(attempt: Attempt) -> Iterator[_Slot]:
    for span, kinds in attempt.editor.places(attempt.text).items():
        fitting = [kind for kind in kinds if kind.cost(span.text) <= attempt.limit]
        if options := attempt.editor.options(span.text, fitting):
            yield _Slot(span, max(kind.cost(span.text) for kind in fitting), options)


class _Slots:
    """The spans that can be edited, weightiest first."""

    def __init__(self, attempt: Attempt, slots: list[_Slot], weights: Ranking) -> None:
        totals = np.array([np.mean([weights.get(word.text, 0) for word in words(slot.span.text)]) for slot in slots])
        order = np.argsort(-totals, kind="stable")
        self._attempt = attempt
        self._slots: list[_Slot] = [slots[index] for index in order]
        self._queues: dict[int, Iterator[Option]] = {}
        self.weights: Floats = totals[order].clip(min=0) + 0.1 * np.abs(totals).max() + 1e-9
        self.blame = self.weights  # how likely each edit is to be the one that the model still sees through

    def _edit(self, slot: int) -> Edit:
        """The slot's next replacement. Subwords are matched from the left, so early changes tend to go first."""
        span, _, options = self._slots[slot]
        if slot not in self._queues:
            intact = np.array([Prefix.similarity(span.text, option.text) for option in options])
            order = np.argsort(1.5 * intact - self._attempt.rng.gumbel(size=len(options)))
            self._queues[slot] = cycle([options[index] for index in order])
        return span.replaced(*next(self._queues[slot]))

    def _fitted(self, slots: Iterable[int], kept: Candidate) -> Candidate:
        """As many of the slots as fit the edit limit without overlapping, in the order given."""
        candidate: Candidate = {}
        room, taken = self._attempt.limit, set[int]()
        for slot in slots:
            span, cost, _ = self._slots[slot]
            place = range(span.start, span.end)
            if cost <= room and taken.isdisjoint(place):
                candidate[slot] = kept.get(slot) or self._edit(slot)
                room -= cost
                taken.update(place)
        return candidate

    def joint(self) -> Candidate:
        return self._fitted(range(len(self._slots)), {})

    def _draw(self, slots: list[int], chances: Floats) -> int:
        cumulative = np.cumsum(chances[slots])
        return slots[int(np.searchsorted(cumulative, self._attempt.rng.random() * cumulative[-1]))]

    def varied(self, candidate: Candidate) -> Candidate:
        rng = self._attempt.rng
        for _ in range(1 + min(4, rng.poisson(len(candidate) / 6))):
            used, unused = sorted(candidate), [slot for slot in range(len(self._slots)) if slot not in candidate]
            if rng.random() >= MOVE_CHANCE:
                slot = self._draw(used, self.blame)
                candidate = candidate | {slot: self._edit(slot)}
                continue
            if rng.random() < 0.8:  # else keep them all, in case an earlier move left room
                used.remove(self._draw(used, self.weights**-2))
            added = [self._draw(unused, self.weights**2)] if unused else []
            candidate = self._fitted([*added, *used], candidate) or candidate
        return candidate

    def recheck(self, candidate: Candidate) -> Search[None]:
        """LIME's one-word masks again, on the attack's own best text."""
        slots = sorted(candidate)[:RECHECKED]
        margins = np.nan_to_num((yield from self._attempt.measure([candidate[slot].text for slot in slots])))
        self.blame = 0.3 * self.weights
        self.blame[slots] = self.weights.max() * (0.1 + np.exp((margins - margins.max()) / 2))


def substitute(attempt: Attempt, rank: Callable[[Attempt], Search[Ranking]] = Attempt.rank) -> Search[None]:
    if not (editable := list(_editable(attempt))):
        return
    slots = _Slots(attempt, editable, (yield from rank(attempt)) if len(editable) > 1 else {})
    best: Candidate = {}
    lowest, idle = np.inf, 0
    for turn in range(4 * attempt.budget):
        due = turn % RECHECK_ROUNDS == JOINT_ROUNDS and len(best) > 1
        if due and attempt.probes + RECHECKED <= attempt.budget // 2:
            yield from slots.recheck(best)
        remaining = attempt.remaining
        candidates = [slots.joint() if turn < JOINT_ROUNDS else slots.varied(best) for _ in range(CANDIDATES)]
        margins = yield from attempt.propose([tuple(candidate.values()) for candidate in candidates])
        if margins.min() <= lowest:
            lowest, best = margins.min(), candidates[margins.argmin()]
        # Repeats cost no query. Many in a row mean that this neighbourhood has nothing more to try.
        idle = idle + 1 if attempt.remaining == remaining else 0
        if idle == 12:
            lowest = np.inf
        elif idle == 24:
            return
