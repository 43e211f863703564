"""How people disguise a word. Each function lists the spellings; all leave the word readable."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, combinations, islice, pairwise

import regex

from harness.attacks.lexicon import is_word
from harness.attacks.recipe import editable_words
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


def leetspeak(word: str) -> Iterator[str]:
    """About a third of the letters at most become digits or symbols."""
    spelled = _spelled(word)
    forms = {index: _LEET[letter.lower()] for index, letter in enumerate(spelled) if letter.lower() in _LEET}
    for places in _places(list(forms), (len(spelled) + 1) // 3):
        for variant in (0, -1):
            new = _put(spelled, {index: forms[index][variant] for index in places})
            if new[0] not in "@!" and new[-1] != "!":  # a mention, or mere punctuation
                yield new


@cache
def _look_alikes(letter: str) -> list[str]:
    """The letter in another style, or a Latin, Greek or Cyrillic twin. Other scripts' are hard to read or to show."""
    from confusable_homoglyphs.confusables import confusables_data

    glyphs = [entry["c"] for entry in confusables_data.get(letter, ())]
    letters = [g for g in glyphs if len(g) == 1 and not g.isascii() and unicodedata.category(g) in ("Ll", "Lu")]
    styled = [g for g in letters if unicodedata.normalize("NFKC", g) == letter and "FRAKTUR" not in unicodedata.name(g)]
    return styled + [g for g in letters if g < "\u0530" and unicodedata.normalize("NFKC", g) == g]


def homoglyphs(word: str) -> Iterator[str]:
    """One letter, or every letter, becomes a look-alike from Unicode's confusables."""
    forms = {index: glyphs for index, letter in enumerate(word) if (glyphs := _look_alikes(letter))}
    if forms and letters(word):
        yield from (_put(word, {index: glyph}) for index, glyphs in forms.items() for glyph in glyphs)
        for turn in range(-4, 4):
            yield _put(word, {index: glyphs[turn % len(glyphs)] for index, glyphs in forms.items()})


def invisibles(word: str) -> Iterator[str]:
    """A zero-width or combining character goes after one letter, or a zero-width one after each."""
    signs = regex.findall(r"\X", word)
    if is_unspaced(word):  # the rest of the word that people read stands beside it
        yield from (new for mark in _ZERO_WIDTH for new in (word + mark, mark + word))
    elif len(signs) > 1:
        cuts = accumulate(map(len, signs[:-1]))
        yield from (word[:cut] + mark + word[cut:] for cut in cuts for mark in _ZERO_WIDTH + _COMBINING)
        yield from (mark.join(signs) for mark in _ZERO_WIDTH)


def splits(word: str) -> Iterator[str]:
    """The word is split once or spaced out, but not into other words."""
    spelled = _spelled(word)
    for gap in " .-" if spelled else "":
        yield gap.join(spelled)
        halves = [(word[:cut], word[cut:]) for cut in accumulate(map(len, spelled[:-1]))]
        yield from (gap.join(pair) for pair in halves if not any(len(half) > 2 and is_word(half) for half in pair))


def spacings(span: str) -> Iterator[str]:
    """A word is split, or two neighbours are joined."""
    if " " not in span:
        yield from splits(span)
    elif letters(joined := span.replace(" ", "")) and not is_word(joined):
        yield joined


def words_and_pairs(text: str) -> list[Span]:
    found = editable_words(text)
    pairs = [(one.start, other.end) for one, other in pairwise(found) if text[one.end : other.start] == " "]
    return found + [Span(start, end, text[start:end]) for start, end in pairs]


def maskings(word: str) -> Iterator[str]:
    """Asterisks hide up to two fifths of the letters, never the first or last, or one letter is stretched."""
    length = len(spelled := _spelled(word))
    for places in _places(range(1, length - 1), length * 2 // 5 if length > 3 else 0):
        yield _put(spelled, dict.fromkeys(places, "*"))
    yield from (_put(spelled, {index: spelled[index] * times}) for index in range(1, length) for times in (3, 5))


def offered_by(*sources: Callable[[str], Iterator[str]]) -> Callable[[str, str], bool]:
    """The validity rule of sources that only offer what is readable."""
    return lambda old, new: any(new in source(old) for source in sources)
