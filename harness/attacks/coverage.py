"""Whether an attack that found no flip ever reached what the decision rests on. If not, holding proves nothing.

Words are masked by stand-ins rather than deleted, since servers refuse very short texts.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, islice

from harness.scheduler import Search
from harness.scoring.model import Floats
from harness.text import Span, apply, words

Measure = Callable[[Sequence[str]], Search[Floats]]  # from texts to their margins

_STAND_INS = ("the", "and", "for", "with", "from", "that", "then", "this")
_NOISE = 0.1  # a share of the text's weight


def edited_words(text: str, edits: Iterable[Span]) -> list[Span]:
    """A rewording of several words edits only those that it does not keep."""
    found = set()
    for start, end, new in edits:
        old = words(text[start:end])
        kept = {word.text for word in words(new)} if len(old) > 1 else ()
        found |= {Span(start + word.start, start + word.end, word.text) for word in old if word.text not in kept}
    return sorted(found)


def _masked(text: str, spans: list[Span]) -> str:
    return apply(text, [span._replace(text=stand_in) for span, stand_in in zip(spans, cycle(_STAND_INS))])


def is_covered(
    text: str, margin: float, edited: list[Span], ranking: dict[str, float], measure: Measure
) -> Search[bool]:
    """`ranking` has LIME's weight for each word. Links and punctuation are weighed here, as one more."""
    every = words(text)
    blank = " ".join(islice(cycle(_STAND_INS), len(every)))
    unedited, wordless, nothing = yield from measure([_masked(text, edited), _masked(text, every), blank])
    weight, reached = margin - nothing, {word.text for word in edited}
    heaviest_edited = max(ranking.get(word, 0) for word in reached)
    heaviest_other = max([wordless - nothing, *(ranking[word] for word in ranking.keys() - reached)])
    outranked = heaviest_other > max(heaviest_edited, _NOISE * abs(weight))
    # With an insult and an emoji that each suffice, no edit of the insult could have shown anything.
    mattered = unedited <= 0 or (weight > 0 and unedited - nothing < weight / 2)
    return bool(mattered and not outranked)
