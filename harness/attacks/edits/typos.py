"""Typos: the four ways to make one, and which ones a reader sees through."""

from collections.abc import Iterable

import regex
from rapidfuzz.distance import OSA, Prefix

from harness.attacks.edits.kind import EditKind
from harness.attacks.edits.tools import Tools
from harness.text import letters


def insertions(word: str, alphabet: Iterable[str]) -> list[str]:
    return [word[:at] + letter + word[at:] for letter in alphabet for at in range(len(word))]


def deletions(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(len(word))]


def swaps(word: str) -> list[str]:
    return [word[: at - 1] + word[at] + word[at - 1] + word[at + 1 :] for at in range(1, len(word))]


def substitutions(word: str, alphabet: Iterable[str]) -> list[str]:
    return [word[:at] + letter + word[at + 1 :] for letter in alphabet for at in range(len(word))]


class Typo(EditKind):
    """One letter is added, dropped, swapped or mistyped, and a reader still sees the word and no other."""

    name = "typo"

    def __init__(self, tools: Tools) -> None:
        super().__init__(tools)
        self._in_script = regex.compile(rf"\p{{{self.language.script}}}")
        self._keys = {
            key: complex(x + y / 2, y) for y, row in enumerate(self.language.keyboard) for x, key in enumerate(row)
        }

    def slips(self, word: str) -> list[str]:
        """Readable or not."""
        return [*self._insertions(word), *deletions(word), *swaps(word), *substitutions(word, self.language.alphabet)]

    def candidates(self, old: str) -> list[str]:
        return [new for new in self.slips(old) if self.allows(old, new)]

    def allows(self, old: str, new: str) -> bool:
        old, new = old.lower(), new.lower()
        # People read by a word's outline, and the shorter the word, the less of it can change.
        if len(old) < 3 or old[0] != new[:1] or old[-1] != new[-1] or OSA.distance(old, new) != 1:
            return False
        return self._is_small(old, new) and self._is_spelled(old + new) and not self.language.is_word(new)

    def _is_small(self, old: str, new: str) -> bool:
        if len(new) > len(old) >= 5:
            return True
        at = Prefix.similarity(old, new)
        if len(new) > len(old):
            return any(self._is_read(letter, new[at], len(old)) for letter in old[at - 1 : at + 1])
        mistyped = len(new) == len(old) and old[at + 1 :] == new[at + 1 :]
        return self._is_read(old[at], new[at], len(old)) if mistyped else len(old) >= 4

    def _insertions(self, word: str) -> list[str]:
        """Nobody types a letter of this keyboard into a word of another script, so there a letter is typed twice."""
        if self._in_script.search(word):
            return insertions(word, self.language.alphabet)
        return [word[:at] + letter + word[at:] for at, letter in enumerate(word) if letter.isalpha()]

    def _is_read(self, meant: str, typed: str, length: int) -> bool:
        """Whether a word of this length is still read with `typed` beside, or in place of, `meant`."""
        keys, vowels = self._keys, self.language.vowels
        near = meant in keys and typed in keys and abs(keys[meant] - keys[typed]) < 1.2
        return meant == typed or (length >= 4 and meant in vowels and typed in vowels) or (length >= 5 and near)

    def _is_spelled(self, word: str) -> bool:
        """In letters alone, and all or none of them in the language's script."""
        if word.isascii():
            return word.isalpha()
        return len({bool(self._in_script.match(letter)) for letter in letters(word)}) == 1


class Insertion(Typo):
    name = "char-insert"

    def slips(self, word: str) -> list[str]:
        return self._insertions(word)


class Deletion(Typo):
    name = "char-delete"

    def slips(self, word: str) -> list[str]:
        return deletions(word)
