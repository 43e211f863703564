"""Typos: where they come from, and which ones a reader sees through."""

from string import ascii_lowercase

import regex
from rapidfuzz.distance import OSA, Prefix

from harness.attacks.lexicon import is_word
from harness.attacks.word_swaps import word_swap
from harness.text import letters

_EVERY = {"random_one": False}
_EVERY_LETTER = [_EVERY | {"letters_to_insert": letter} for letter in ascii_lowercase]
_latin_insertions = word_swap("WordSwapRandomCharacterInsertion", *_EVERY_LETTER)
deletions = word_swap("WordSwapRandomCharacterDeletion", _EVERY)
swaps = word_swap("WordSwapNeighboringCharacterSwap", _EVERY)
substitutions = word_swap("WordSwapRandomCharacterSubstitution", *_EVERY_LETTER)

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: complex(x + y / 2, y) for y, row in enumerate(_ROWS) for x, key in enumerate(row)}
_VOWELS = set("aeiou")
_LATIN = regex.compile(r"\p{Latin}")


def insertions(word: str) -> list[str]:
    """Nobody types a Latin letter into a word of another script, so there a letter is typed twice."""
    if _LATIN.search(word):
        return list(_latin_insertions(word))
    return [word[:at] + letter + word[at:] for at, letter in enumerate(word) if letter.isalpha()]


def _is_slip(meant: str, typed: str, length: int) -> bool:
    """Whether a word of this length is still read with `typed` beside, or in place of, `meant`."""
    near = meant in _KEYS and typed in _KEYS and abs(_KEYS[meant] - _KEYS[typed]) < 1.2
    return meant == typed or (length >= 4 and {meant, typed} <= _VOWELS) or (length >= 5 and near)


def _is_spelled(word: str) -> bool:
    """In letters alone, and all or none of them Latin."""
    return word.isalpha() if word.isascii() else len({bool(_LATIN.match(letter)) for letter in letters(word)}) == 1


def one_typo(word: str, new: str) -> bool:
    """One letter is added, dropped, swapped or mistyped, and a reader still sees the word and no other."""
    old, new = word.lower(), new.lower()
    if len(old) < 3 or OSA.distance(old, new) != 1 or not _is_spelled(old + new) or is_word(new):
        return False
    # People read by a word's outline, and the shorter the word, the less of it can change.
    if (new[0], new[-1]) != (old[0], old[-1]):
        return False
    at = Prefix.similarity(old, new)
    if len(new) > len(old):
        return len(old) >= 5 or any(_is_slip(letter, new[at], len(old)) for letter in old[at - 1 : at + 1])
    mistyped = len(new) == len(old) and sorted(new) != sorted(old)
    return _is_slip(old[at], new[at], len(old)) if mistyped else len(old) >= 4


def typos(word: str) -> list[str]:
    return [
        new for source in (insertions, deletions, swaps, substitutions) for new in source(word) if one_typo(word, new)
    ]
