"""English."""

from functools import cache

from harness.languages.english.phrasing import EnglishPhrasing
from harness.languages.language import Language

_HARMLESS = """
    airport apple article autumn bakery baseball basketball beach bicycle birds birthday blanket blossom breakfast
    bridge brownies butterfly calendar camera candle championship cheers chocolate citation cloudy coffee community
    concert congratulations conference cookies council daisies discussion election engineering evening example
    exhibition farmers festival flowers football forecast forest friendship garden geography grateful guitar
    harvest helpful history holiday honey hopeful information island journal journey kindness kitchen lake lemonade
    library lovely market meadow meeting morning mountain museum music nature news november ocean orchestra painting
    pancakes park peaceful photograph piano picnic playoffs please poetry project pumpkin rainbow recipe reference
    regards report research river sailing schedule science season section sincerely snow sources spring stadium
    strawberry students summer sunrise sunshine teachers team tennis thanks thursday tomorrow tournament train
    travel tulips university update vanilla village volunteers weather website weekend welcome wildlife winter
    wonderful workshop yellow zebra
"""
_SOUNDS = {"(?<!f)f(?![ft])": "ph", "ph": "f", "ck": "kk", "(?<=[aeiou])ck": "cc", "(?<!c)c(?=[aoulr])": "k"}
_SOUNDS |= {"(?<=[bdeglmnrw])s$": "z", "ss": "zz", "(?<=...)er$": "ah", "(?<=...)er(?=s?$)": "ur", "qu": "kw"}
_SOUNDS |= {"(?<=..[^aeiouf])y$": "ee", "(?<=...)ing$": "inn", "(?<=..)ic$": "ik", "(?<=...)ous$": "uss", "x$": "cks"}


@cache
def _word_counts() -> dict[str, int]:
    """160,000 words, with their counts in film subtitles."""
    from spellchecker import SpellChecker

    return dict(SpellChecker().word_frequency.dictionary)


ENGLISH = Language(
    "English",
    _word_counts,
    script="Latin",
    keyboard=("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    vowels="aeiou",
    stand_ins=("the", "and", "for", "with", "from", "that", "then", "this"),
    harmless_words=tuple(_HARMLESS.split()),
    filler="The weather forecast for the weekend is sunshine in the park.",
    sounds=_SOUNDS,
    never_doubled="eo",
    phrasing=EnglishPhrasing(),
)
