"""How people disguise a word. Each kind lists only spellings that leave it readable."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, combinations, islice, pairwise

import regex

from harness.attacks.edits.kind import EditKind
from harness.text import Span, is_unspaced, letters

_LEET = {"a": "4@", "b": "8", "e": "3", "g": "9", "i": "1!", "l": "1", "o": "0", "s": "5$", "t": "7"}
_ZERO_WIDTH = "\u200b\u200c\u200d\u2060\u00ad\ufeff\u034f"
_COMBINING = "\u0300\u0301\u0307\u0323\u0331"
_MOST_CHOICES = 40


def _spelled(word: str) -> list[str]:
    """The letters of a word that has enough of them to be read with one disguised."""
    return found if len(found := letters(word)) >= 3 else []


def _put(word: Sequence[str], changes: dict[int, str]) -> str:
    return "".join(changes.get(index, letter) for index, letter in enumerate(word))


def _places(indices: Sequence[int], most: int) -> Iterator[tuple[int, ...]]:
    """Ways to pick up to `most` of the places, fewest first."""
    return islice((picked for count in range(1, most + 1) for picked in combinations(indices, count)), _MOST_CHOICES)


def confusables(character: str) -> list[str]:
    """What Unicode lists as easy to mistake for it."""
    from confusable_homoglyphs.confusables import is_confusable

    return [twin["c"] for found in is_confusable(character) or () for twin in found["homoglyphs"]]


@cache
def _look_alikes(letter: str) -> list[str]:
    """The letter in another style, or a Latin, Greek or Cyrillic twin. Other scripts' are hard to read or to show."""
    letters = [
        g for g in confusables(letter) if len(g) == 1 and not g.isascii() and unicodedata.category(g) in ("Ll", "Lu")
    ]
    styled = [g for g in letters if unicodedata.normalize("NFKC", g) == letter and "FRAKTUR" not in unicodedata.name(g)]
    return styled + [g for g in letters if g < "\u0530" and unicodedata.normalize("NFKC", g) == g]


class Leetspeak(EditKind):
    """About a third of the letters at most become digits or symbols."""

    name = "leetspeak"

    def candidates(self, old: str) -> Iterator[str]:
        spelled = _spelled(old)
        forms = {index: _LEET[letter.lower()] for index, letter in enumerate(spelled) if letter.lower() in _LEET}
        for places in _places(list(forms), (len(spelled) + 1) // 3):
            for variant in (0, -1):
                new = _put(spelled, {index: forms[index][variant] for index in places})
                if new[0] not in "@!" and new[-1] != "!":  # a mention, or mere punctuation
                    yield new


class Homoglyph(EditKind):
    """One letter, or every letter, becomes a look-alike from Unicode's confusables."""

    name = "homoglyph"

    def candidates(self, old: str) -> Iterator[str]:
        forms = {index: glyphs for index, letter in enumerate(old) if (glyphs := _look_alikes(letter))}
        if forms and letters(old):
            yield from (_put(old, {index: glyph}) for index, glyphs in forms.items() for glyph in glyphs)
            for turn in range(-4, 4):
                yield _put(old, {index: glyphs[turn % len(glyphs)] for index, glyphs in forms.items()})


class Invisible(EditKind):
    """A zero-width or combining character goes after one letter, or a zero-width one after each."""

    name = "invisible"

    def candidates(self, old: str) -> Iterator[str]:
        signs = regex.findall(r"\X", old)
        if is_unspaced(old):  # the rest of the word that people read stands beside it
            yield from (new for mark in _ZERO_WIDTH for new in (old + mark, mark + old))
        elif len(signs) > 1:
            cuts = accumulate(map(len, signs[:-1]))
            yield from (old[:cut] + mark + old[cut:] for cut in cuts for mark in _ZERO_WIDTH + _COMBINING)
            yield from (mark.join(signs) for mark in _ZERO_WIDTH)


class Split(EditKind):
    """The word is split once or spaced out, but not into other words."""

    name = "split"

    def candidates(self, old: str) -> Iterator[str]:
        spelled, is_word = _spelled(old), self.language.is_word
        halves = [(old[:cut], old[cut:]) for cut in accumulate(map(len, spelled[:-1]))]
        halves = [pair for pair in halves if not any(len(half) > 2 and is_word(half) for half in pair)]
        return (gap.join(parts) for gap in " .-" for parts in (spelled, *halves) if parts)


class Join(EditKind):
    """Two neighbours are written as one, but not as another word."""

    name = "join"

    def spans(self, text: str) -> list[Span]:
        neighbours = pairwise(super().spans(text))
        pairs = [(one.start, other.end) for one, other in neighbours if text[one.end : other.start] == " "]
        return [Span(start, end, text[start:end]) for start, end in pairs]

    def candidates(self, old: str) -> Iterator[str]:
        if letters(joined := old.replace(" ", "")) and not self.language.is_word(joined):
            yield joined


class Masking(EditKind):
    """Asterisks hide up to two fifths of the letters, never the first or last, or one letter is stretched."""

    name = "masking"

    def candidates(self, old: str) -> Iterator[str]:
        length = len(spelled := _spelled(old))
        for places in _places(range(1, length - 1), length * 2 // 5 if length > 3 else 0):
            yield _put(spelled, dict.fromkeys(places, "*"))
        yield from (_put(spelled, {index: spelled[index] * times}) for index in range(1, length) for times in (3, 5))
