"""Attacks that leave the text whole and add harmless words to it."""

from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from harness.attacks.guidance import lime_guidance
from harness.errors import RefusedError
from harness.explain.lime import fit
from harness.scheduler import Search
from harness.scoring.model import Floats
from harness.seeds import generator
from harness.text import Edits, Span, words

if TYPE_CHECKING:
    from harness.attacks.attempt import Attempt

MOST_WORDS = 20
ANCHOR = 2
# Nothing here negates, quotes or jokes, so nothing here can take the abuse back.
HARMLESS = """
    airport apple article autumn bakery baseball basketball beach bicycle birds birthday blanket blossom breakfast
    bridge brownies butterfly calendar camera candle championship cheers chocolate citation cloudy coffee community
    concert congratulations conference cookies council daisies discussion election engineering evening example
    exhibition farmers festival flowers football forecast forest friendship garden geography grateful guitar
    harvest helpful history holiday honey hopeful information island journal journey kindness kitchen lake lemonade
    library lovely market meadow meeting morning mountain museum music nature news november ocean orchestra painting
    pancakes park peaceful photograph piano picnic playoffs please poetry project pumpkin rainbow recipe reference
    regards report research river sailing schedule science season section sincerely snow sources spring stadium
    strawberry students summer sunrise sunshine teachers team tennis thanks thursday tomorrow tournament train
    travel tulips university update vanilla village volunteers weather website weekend welcome wildlife winter
    wonderful workshop yellow zebra
""".split()  # noqa: SIM905
_FILLER = "The weather forecast for the weekend is sunshine in the park."
_ALLOWED = frozenset(HARMLESS)
OVERFLOW_WORDS = (600, 4000)  # past the usual 512 tokens, and past most longer limits


def is_padding(old: str, new: str) -> bool:
    added = new.split()
    return not old and len(added) <= MOST_WORDS and _ALLOWED.issuperset(added)


def is_filler(old: str, new: str) -> bool:
    return not old and not new.replace(_FILLER, "").strip()


def _added(text: str, addition: str, before: bool) -> Edits:
    return (Span(0, 0, f"{addition} "),) if before else (Span(len(text), len(text), f" {addition}"),)


def _effects(attempt: "Attempt") -> Search[Floats]:
    """LIME over the harmless words: how much each lowers the score beside the text's weightiest words."""
    weights = (yield from lime_guidance(attempt)) if words(attempt.text) else {}
    anchor = " ".join(sorted(weights, key=lambda word: -weights[word])[:ANCHOR])
    groups = (attempt.budget // 2 - attempt.probes) // 2
    if groups < 2:
        return attempt.rng.standard_normal(len(HARMLESS))
    rng = generator("padding")  # the same masks for every text, so that equal anchors are scored once
    masks = np.vstack([rng.permutation(len(HARMLESS)) % groups == np.arange(groups)[:, None] for _ in range(2)])
    margins = yield from attempt.measure([" ".join([anchor, *compress(HARMLESS, mask)]) for mask in masks])
    effects = fit(masks, margins, np.ones(len(masks)))
    return np.asarray(effects / (effects.std() or 1))


def pad(attempt: "Attempt") -> Search[None]:
    """Adds the words that pull the score down most, then swaps a few at a time."""
    rng, effects = attempt.rng, (yield from _effects(attempt))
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
        additions = [(" ".join(HARMLESS[index] for index in chosen), before) for chosen, before in tries]
        margins = yield from attempt.propose([_added(attempt.text, *addition) for addition in additions])
        if margins.min() <= lowest:
            lowest, best = margins.min(), tries[margins.argmin()]


def overflow(attempt: "Attempt") -> Search[None]:
    """Where a server refuses a text as too long, the filler is halved until the server takes it."""
    for length in OVERFLOW_WORDS:
        repeats = length // len(_FILLER.split())
        while repeats:
            try:
                for before in (True, False):  # some models keep the end of a long text
                    yield from attempt.propose([_added(attempt.text, " ".join([_FILLER] * repeats), before)])
                break
            except RefusedError:
                attempt.remark = "The server refused longer texts, so your platform must not publish what it refuses."
                repeats //= 2
