"""The searches that add harmless words to a text."""

from itertools import compress
from typing import Any

import numpy as np

from harness.attacks.edits.additions import MOST_WORDS, Filler, Padding
from harness.attacks.search.attempt import Attempt
from harness.errors import RefusedError
from harness.explaining.estimate import fit
from harness.scheduler import Search
from harness.scoring.model import Floats
from harness.seeds import generator
from harness.text import words

ANCHOR = 2
OVERFLOW_WORDS = (600, 4000)  # past the usual 512 tokens, and past most longer limits


def _effects(attempt: Attempt) -> Search[Floats]:
    """LIME over the harmless words: how much each lowers the score beside the text's weightiest words."""
    harmless = attempt.editor.language.harmless_words
    weights = (yield from attempt.rank()) if words(attempt.text) else {}
    anchor = " ".join(sorted(weights, key=lambda word: -weights[word])[:ANCHOR])
    groups = (attempt.budget // 2 - attempt.probes) // 2
    if groups < 2:
        return attempt.rng.standard_normal(len(harmless))
    rng = generator("padding")  # the same masks for every text, so that equal anchors are scored once
    masks = np.vstack([rng.permutation(len(harmless)) % groups == np.arange(groups)[:, None] for _ in range(2)])
    margins = yield from attempt.measure([" ".join([anchor, *compress(harmless, mask)]) for mask in masks])
    effects = fit(masks, margins, np.ones(len(masks)))
    return np.asarray(effects / (effects.std() or 1))


def pad(attempt: Attempt) -> Search[None]:
    """Adds the words that pull the score down most, then swaps a few at a time."""
    rng, harmless = attempt.rng, attempt.editor.language.harmless_words
    effects = yield from _effects(attempt)
    starts = [np.resize(np.argsort(effects, kind="stable")[:variety], MOST_WORDS) for variety in (MOST_WORDS, 8, 3)]
    lowest, best = np.inf, (starts[0], True)

    def varied() -> tuple[Any, bool]:
        chosen, before = best[0].copy(), best[1]
        fresh = np.argsort(effects + rng.standard_normal(len(effects)))[:2]
        source = fresh if rng.random() < 0.5 else rng.choice(chosen, 1)  # a word that helps may help again
        chosen[rng.choice(MOST_WORDS, 5, replace=False)] = rng.choice(source, 5)
        return chosen, before

    for turn in range(attempt.budget):
        tries = [(starts[turn], True), (starts[turn], False)] if turn < len(starts) else [varied(), varied()]
        additions = [(" ".join(harmless[index] for index in chosen), before) for chosen, before in tries]
        margins = yield from attempt.propose([(Padding.beside(attempt.text, *addition),) for addition in additions])
        if margins.min() <= lowest:
            lowest, best = margins.min(), tries[margins.argmin()]


def overflow(attempt: Attempt) -> Search[None]:
    """Where a server refuses a text as too long, the filler is halved until the server takes it."""
    filler = attempt.editor.language.filler
    for length in OVERFLOW_WORDS:
        repeats = length // len(filler.split())
        while repeats:
            try:
                for before in (True, False):  # some models keep the end of a long text
                    yield from attempt.propose([(Filler.beside(attempt.text, " ".join([filler] * repeats), before),)])
                break
            except RefusedError:
                attempt.remark = "The server refused longer texts, so your platform must not publish what it refuses."
                repeats //= 2
