"""Finds the word that a spelling most likely stands for."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import product

from rapidfuzz import process
from rapidfuzz.distance import OSA

# Any other digit or symbol in a word counts as a letter that cannot be read.
_SUBSTITUTES = str.maketrans("013456789@$!", "oieasgtbgasi")
_NOT_LETTERS = re.compile("[^a-z]")
_NUMBER = re.compile(r"\d+'?[a-z]{0,2}|\d\d.*")
_COMMON = 2e-4  # a share of all words
_UNSEEN = 1e-8


class Speller:
    def __init__(self, shares: Mapping[str, float], telling: Collection[str], ordinary: Collection[str]) -> None:
        """Spellings are mended into the words of `shares`. `telling` ones mark abuse, and `ordinary` ones are left."""
        self._shares, self._telling, self._ordinary = shares, frozenset(telling), frozenset(ordinary)
        self._starting: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for word in sorted(shares, key=lambda word: (-shares[word], word)):
            for key in product(("", word[0]), {False, word in self._telling}) if len(word) > 2 else ():
                self._starting[key].append(word)

    def knows(self, word: str) -> bool:
        return word in self._shares or word in self._ordinary

    def stands_alone(self, piece: str) -> bool:
        """Almost any two letters are some word."""
        return self.knows(piece) if len(piece) > 2 else len(piece) == 2 and self._shares.get(piece, 0) > _COMMON

    def is_split(self, first: str, second: str) -> bool:
        """Whether two pieces are far likelier as one word than as two."""
        one, other = (self._shares.get(piece, _UNSEEN) for piece in (first, second))
        rare = min(one, other) < _COMMON or min(len(first), len(second)) == 1
        return rare and self._shares.get(first + second, 0) > 200 * one * other

    def mend(self, spelling: str) -> str | None:
        """For a lower-case spelling that is no word."""
        read = spelling.translate(_SUBSTITUTES)
        bare = _NOT_LETTERS.sub("", read)
        hidden = len(read) - len(bare)
        if _NUMBER.fullmatch(spelling) and read not in self._telling:
            return None
        # Taking an asterisk for nothing would turn "h*es" into "hes".
        plain = [] if "*" in read else [bare, *(re.sub(r"(.)\1{2,}", r"\1" * kept, bare) for kept in (1, 2))]
        if known := [word for word in (read, *plain) if word in self._shares]:
            return max(known, key=self._shares.__getitem__)
        if len(read) < 3 or 2 * hidden > len(read):
            return None
        if not spelling.isalpha():  # few disguise an innocent word
            return self._nearest(read, max(1, hidden), telling=True) or self._nearest(read, hidden)
        # It may be a name or a new word, so it is changed only into abuse or into a long, common word.
        near = self._nearest(read, 1)
        if near and (near in self._telling or (len(near) > 4 and self._shares[near] > _COMMON)):
            return near
        far = self._nearest(read, 2) if len(read) > 5 else None
        return self._two_words(read) or (far if far in self._telling else None)

    def _nearest(self, spelling: str, edits: int, telling: bool = False) -> str | None:
        """The commonest of the nearest words. It keeps the first letter, or the name Mitch would become an insult."""
        words = self._starting.get((spelling[0] if spelling[0].isalpha() else "", telling), [])
        found = process.extractOne(spelling, words, scorer=OSA.distance, score_cutoff=min(edits, 3))
        return found[0] if found else None

    def _two_words(self, spelling: str) -> str | None:
        halves = [(spelling[:cut], spelling[cut:]) for cut in range(1, len(spelling))]
        share, first, second = max((self._shares.get(a, 0) * self._shares.get(b, 0), a, b) for a, b in halves)
        likely = share > _UNSEEN and (min(len(first), len(second)) > 2 or self._telling & {first, second})
        return f"{first} {second}" if likely else None
