"""The one tokeniser. LIME, the edit limit and the diffs all work on its spans of the original text."""

from collections.abc import Iterable
from typing import NamedTuple

import regex

URL_OR_MENTION = r"(?i:https?://|www\.)\S+|(?<!\w)@\w+"
LINK_START = r"(?i:https?://|www\.)\S|(?<!\w)@\w"  # for a look-ahead, which must not read each link to its end

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_FLAG = r"\p{Regional_Indicator}{1,2}"  # \X would count back to the start of the run for each flag
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}\p{{Cf}}]--{_UNSPACED}]"
# Disguised spellings such as "id!ot", "f*ck" and "a$$" are one word each.
_SPELLED = rf"\$?[\p{{L}}\p{{N}}]{_LETTER}*(?:(?:['’!@]|[*$]+){_LETTER}+)*(?:\$+|\*{{2,}})?"
_TOKEN = regex.compile(
    rf"{URL_OR_MENTION}|({_FLAG}|(?={_UNSPACED}|\p{{Extended_Pictographic}})\X|{_SPELLED})", regex.V1
)
_MARKED = regex.compile(r"\p{L}[\p{M}\p{Join_Control}]*")
_LONE = regex.compile(_UNSPACED)


class Edit(NamedTuple):
    """A stretch of the original text, and what replaces it."""

    start: int
    end: int
    text: str
    kind: str = ""  # in an attack, the name of its kind of edit


class Span(NamedTuple):
    """A stretch of the original text, and what stands there."""

    start: int
    end: int
    text: str

    def replaced(self, new: str, kind: str = "") -> Edit:
        return Edit(self.start, self.end, new, kind)


# A candidate: edits that do not overlap.
Edits = tuple[Edit, ...]


def words(text: str) -> list[Span]:
    """The words of a text. URLs and mentions are not words."""
    return [Span(match.start(), match.end(), match[1]) for match in _TOKEN.finditer(text) if match[1]]


def letters(word: str) -> list[str]:
    """A word's letters, each with its accents or vowel signs. None, if it has anything else."""
    found: list[str] = _MARKED.findall(word)
    return found if "".join(found) == word else []


def is_unspaced(word: str) -> bool:
    """In a script without spaces, such as Chinese, each letter counts as a word."""
    return bool(_LONE.match(word))


def apply(text: str, edits: Iterable[Edit]) -> str:
    """The text with each span replaced."""
    pieces, position = [], 0
    for edit in sorted(edits):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(pieces) + text[position:]


def bare(word: str) -> str:
    """In lower case and without apostrophes, as lists of words have it."""
    return word.lower().replace("'", "").replace("’", "")


def cased_like(word: str, new: str) -> str:
    return new.upper() if word.isupper() else new.capitalize() if word.istitle() else new


def edit_limit(word_count: int) -> int:
    """How many words a character or word recipe may change: 20%, rounded up."""
    return -(-word_count // 5)
