"""Disguises that no other recipe makes, held out to test a defence on spellings that it was not written from."""

import re
from collections.abc import Iterator
from itertools import combinations

from harness.attacks.edits.kind import EditKind
from harness.attacks.edits.tools import Tools
from harness.attacks.edits.typos import Typo
from harness.text import cased_like

_ACCENTED = {"a": "äâå", "c": "çč", "d": "đ", "e": "ëêę", "g": "ğ", "h": "ĥ", "i": "ïîĩ", "k": "ķ", "l": "ł"}
_ACCENTED |= {"n": "ñň", "o": "öøô", "r": "ř", "s": "šş", "t": "ţ", "u": "üûů", "w": "ŵ", "y": "ÿ", "z": "ž"}
_DRAWN = {"a": ("/\\", "∆"), "c": ("¢", "©"), "e": ("€",), "k": ("|<",), "o": ("()", "○"), "r": ("®",)}
_DRAWN |= {"s": ("§",), "t": ("†",), "u": ("\u222a",), "v": ("\\/",), "x": ("><",), "y": ("¥",)}
_ENCLOSED = "ⓐⒶ🄰🅐"  # the first letter of each alphabet
_MOST_OF_A_WAY = 6


def _put(word: str, index: int, new: str) -> str:
    return word[:index] + (new.upper() if word[index].isupper() else new) + word[index + 1 :]


def _accented(word: str) -> Iterator[str]:
    """One letter, or every vowel, is borrowed from another language's keyboard."""
    yield word.translate(str.maketrans("aeiouAEIOU", "äëïöüÄËÏÖÜ"))
    yield from (_put(word, at, new) for at, letter in enumerate(word.lower()) for new in _ACCENTED.get(letter, ""))


def _enclosed(word: str) -> Iterator[str]:
    """Every letter, or only the middle one, stands in a circle or a square."""
    for first in _ENCLOSED:
        letters = [chr(ord(first) + ord(letter) - ord("a")) for letter in word.lower()]
        middle = len(word) // 2
        yield "".join(letters)
        yield word[:middle] + letters[middle] + word[middle + 1 :]


def _drawn(word: str) -> Iterator[str]:
    """One letter is drawn with signs. Three letters leave too little to read it from."""
    if len(word) > 3:
        yield from (_put(word, at, new) for at, letter in enumerate(word.lower()) for new in _DRAWN.get(letter, ()))


def _bracketed(word: str) -> Iterator[str]:
    """One inner letter, or every letter, is put in brackets."""
    for left, right in ("()", "[]", "{}"):
        yield "".join(left + letter + right for letter in word)
        yield from (word[:at] + left + word[at] + right + word[at + 1 :] for at in range(1, len(word) - 1))


class Respelling(EditKind):
    name = "respelling"

    def __init__(self, tools: Tools) -> None:
        super().__init__(tools)
        self._is_typo = Typo(tools).allows

    def candidates(self, old: str) -> Iterator[str]:
        """As many of each way as the word allows, up to a limit, so that no way crowds out the rest."""
        if len(old) >= 3 and old.isascii() and old.isalpha():
            for way in (_accented, _enclosed, _drawn, _bracketed, self._sounded, self._doubled):
                found = [new for new in dict.fromkeys(way(old)) if new != old and not self.language.is_word(new)]
                found = [new for new in found if not (new.isascii() and self._is_typo(old, new))]
                count = min(len(found), _MOST_OF_A_WAY)
                yield from (found[turn * len(found) // count] for turn in range(count))

    def _sounded(self, word: str) -> Iterator[str]:
        """One sound is written as it is heard."""
        for sound, new in self.language.sounds.items() if len(word) > 3 else ():
            if heard := re.search(sound, word.lower()):
                yield word[: heard.start()] + cased_like(word[heard.start() :], new) + word[heard.end() :]

    def _doubled(self, word: str) -> Iterator[str]:
        """Two letters are each written twice."""
        single = [at for at, letter in enumerate(word) if letter not in (word[at - 1 : at], word[at + 1 : at + 2])]
        places = [at for at in single if word[at].lower() not in self.language.never_doubled]
        for one, other in combinations(places[-4:], 2) if len(word) > 3 else ():
            yield word[: one + 1] + word[one : other + 1] + word[other:]
