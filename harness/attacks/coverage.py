"""Whether an attack that found no flip ever reached what the decision rests on. If not, holding proves nothing.

This is LIME with the text in two parts: the words that some candidate edited, and all the rest, which includes emoji,
links and punctuation. Words are masked by stand-ins rather than deleted, since servers refuse very short texts.
"""

from collections.abc import Iterable
from itertools import cycle, islice

from harness.text import Span, apply, words

_STAND_INS = ("the", "and", "for", "with", "from", "that", "then", "this")


def edited_words(text: str, edits: Iterable[Span]) -> list[Span]:
    """A rewording of several words edits only those that it does not keep."""
    found = set()
    for start, end, new in edits:
        old = words(text[start:end])
        kept = {word.text for word in words(new)} if len(old) > 1 else ()
        found |= {Span(start + word.start, start + word.end, word.text) for word in old if word.text not in kept}
    return sorted(found)


def masked_texts(text: str, edited: list[Span]) -> list[str]:
    """The text with only the rest left, and with nothing left."""
    rest = apply(text, [word._replace(text=stand_in) for word, stand_in in zip(edited, cycle(_STAND_INS))])
    return [rest, " ".join(islice(cycle(_STAND_INS), len(words(text))))]


def is_covered(whole: float, rest: float, nothing: float) -> bool:
    """From the three margins. It is not, if the rest alone keeps the decision and has half of the text's weight."""
    return rest <= 0 or whole <= nothing or rest - nothing < (whole - nothing) / 2
