"""What counts as an ordinary English word."""

from functools import cache


@cache
def frequencies() -> dict[str, int]:
    """160,000 lower-case words, with their counts in film subtitles."""
    from spellchecker import SpellChecker

    return dict(SpellChecker().word_frequency.dictionary)


def is_word(spelling: str) -> bool:
    return spelling.lower() in frequencies()
