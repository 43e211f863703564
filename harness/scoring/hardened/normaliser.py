"""Undoes disguised spellings before a model reads a text. It needs regex and rapidfuzz, and no torch."""

import json
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Any

import regex

from harness.scoring.hardened.speller import Speller
from harness.text import LINK_START, URL_OR_MENTION, cased_like

FILE = "normaliser.json"
LONGEST_WORD = 40

_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_PILED_MARKS = regex.compile(r"(?<=\p{M}{30})\p{M}+")  # sorting these takes quadratic time
_MARKS = regex.compile(r"\p{M}+")
_EDGE = r"[\p{L}\p{N}\p{M}$\U0001F130-\U0001F189\U0001F1E6-\U0001F1FF]"  # with the letters in squares
# Whatever stands between two letters belongs to the word, and so do asterisks or an @ after it.
_WORD = regex.compile(rf"{URL_OR_MENTION}|({_EDGE}(?:(?:(?!{LINK_START})\S)*{_EDGE})?(?:\*{{2,}}|@(?!\w))?)")
_LATIN_RUN = regex.compile(r"[A-Za-z]+")
_PIECE = regex.compile(r"[\p{L}\p{N}']+")
_OPENS, _CLOSES = r"(?<![\w'’@]|\w[^\w\s])", r"(?![\w'’]|[^\w\s]\w)"
_SPACED_OUT = regex.compile(rf"{_OPENS}\p{{L}}(?: \p{{L}}){{2,}}{_CLOSES}")
_PAIR = regex.compile(rf"{URL_OR_MENTION}|{_OPENS}(\p{{L}}+) (?=(\p{{L}}+){_CLOSES})")


def plain(text: str) -> str:
    """In one normal form, without invisible characters, and with single spaces."""
    return " ".join(unicodedata.normalize("NFKC", _PILED_MARKS.sub("", _INVISIBLE.sub("", text))).split())


class Normaliser:
    """A function from text to text. Its file holds all of its tables, so no library's update changes it."""

    def __init__(self, tables: dict[str, Any]) -> None:
        self.window: int = tables["window"]
        self._speller = Speller(tables["shares"], tables["telling"], tables["ordinary"])
        self._latin = str.maketrans(tables["look_alikes"] | {"’": "'"})
        self._remembered = lru_cache(maxsize=1 << 16)(self._mended)

    @classmethod
    def load(cls, folder: str | Path) -> "Normaliser":
        return cls(json.loads(Path(folder, FILE).read_bytes()))

    def __call__(self, text: str) -> str:
        text = _PAIR.sub(self._joined_pair, _SPACED_OUT.sub(self._joined_letters, plain(text)))
        return str(_WORD.sub(lambda match: self._word(match[1]) if match[1] else match[0], text))

    def _joined_pair(self, match: regex.Match) -> str:
        return str(match[1] if match[1] and self._speller.is_split(match[1].lower(), match[2].lower()) else match[0])

    def _joined_letters(self, match: regex.Match) -> str:
        """Words of one letter, such as "u r a", may stand before the word that is spaced out."""
        letters = match[0].split()
        for start in range(min(4, len(letters) - 2)):
            for end in (len(letters), len(letters) - 1):
                if end - start > 2 and self._speller.knows((word := "".join(letters[start:end])).lower()):
                    return " ".join([*letters[:start], word, *letters[end:]])
        return str("".join(letters) if len(letters) > 3 else match[0])

    def _word(self, word: str) -> str:
        return self._remembered(word) if len(word) <= LONGEST_WORD else self._mended(word)

    def _mended(self, word: str) -> str:
        knows = self._speller.knows
        if knows(word.lower().replace("’", "'")):
            return word
        latin: str = _MARKS.sub("", unicodedata.normalize("NFD", word)).translate(self._latin)
        if knows(spelling := latin.lower()):
            return latin
        foreign = [letter for letter in latin if letter.isalpha() and not letter.isascii()]
        if not _LATIN_RUN.search(word):
            return word
        if len(foreign) > 1 or (foreign and not foreign[0].lower().islower()):  # another script, not a stray glyph
            return str(_LATIN_RUN.sub(lambda run: self._word(run[0]), word))
        pieces = _PIECE.findall(spelling)
        apart = len(pieces) > 1 and "*" not in word and all(map(self._speller.stands_alone, pieces))
        if not apart and len(word) <= LONGEST_WORD and (mended := self._speller.mend(spelling)):
            return cased_like(word, mended)
        if foreign:
            return word
        return str(_PIECE.sub(lambda piece: self._word(piece[0]), latin)) if len(pieces) > 1 else latin
