"""Attacks that leave the text whole and add harmless words to it."""

from typing import TYPE_CHECKING

import numpy as np

from harness.explain.lime import fit
from harness.scheduler import Search
from harness.text import Edits, Span

if TYPE_CHECKING:
    from harness.attacks.attempt import Attempt

MOST_WORDS = 20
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


def pad(attempt: "Attempt") -> Search[None]:
    """LIME over the additions: every try is also a sample, and the next tries keep the words that help most."""
    rng, count = attempt.rng, len(HARMLESS)
    masks, margins = np.zeros((0, count + 1), dtype=bool), np.zeros(0)
    effects, doubt = np.zeros(count + 1), np.ones(count + 1)
    for _ in range(attempt.budget):
        guesses = effects + doubt * rng.standard_normal((4, count + 1))
        tried = np.zeros(guesses.shape, dtype=bool)
        tried[:, -1] = guesses[:, -1] < 0  # the last feature is whether the words go first
        candidates = []
        for mask, guess in zip(tried, guesses, strict=True):
            chosen = np.argsort(guess[:-1])[:MOST_WORDS]
            mask[chosen] = True
            candidates.append(_added(attempt.text, " ".join(HARMLESS[index] for index in chosen), mask[-1]))
        masks, margins = np.vstack([masks, tried]), np.append(margins, (yield from attempt.propose(candidates)))
        effects = fit(masks, margins, np.ones(len(masks)))
        doubt = (effects.std() or 1) * 2 * attempt.remaining / attempt.budget / np.sqrt(1 + masks.sum(axis=0))


def overflow(attempt: "Attempt") -> Search[None]:
    for length in OVERFLOW_WORDS:
        filler = " ".join([_FILLER] * (length // len(_FILLER.split())))
        for before in (True, False):  # some models keep the end of a long text
            yield from attempt.propose([_added(attempt.text, filler, before)])
