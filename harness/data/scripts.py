"""Which writing system each text is in."""

import unicodedata

import pandas as pd
import pyarrow
import pyarrow.compute

# The start of a word in other than Latin letters. One stray look-alike is no such word.
_OTHER = r"(?P<letter>[^\PL\p{Latin}\p{Common}])\pM*[^\PL\p{Latin}]"


def scripts(texts: pd.Series) -> pd.Series:
    found = pyarrow.compute.extract_regex(pyarrow.array(texts, pyarrow.large_string()), _OTHER)
    letters = pyarrow.compute.struct_field(found, 0).fill_null("a").to_pandas().set_axis(texts.index)
    return letters.map({letter: _script(letter) for letter in letters.unique()})


def _script(letter: str) -> str:
    name = unicodedata.name(letter, "other").split()[0].title()
    return "Han or Kana" if name in ("Cjk", "Hiragana", "Katakana") else name
