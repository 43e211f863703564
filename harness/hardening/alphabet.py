"""Which characters pass for a Latin letter, by Unicode's own data."""

import re
import sys
import unicodedata

from harness.attacks.edits.disguises import confusables

_NAMED_LETTER = re.compile(r"(?:LATIN|REGIONAL INDICATOR).* ([A-Z])(?: WITH .*)?$")


def look_alikes() -> dict[str, str]:
    """A letter that is named after a Latin one, as a small capital is, or that is listed as confusable with one."""
    table = {}
    for character in map(chr, range(128, sys.maxunicode + 1)):
        category = unicodedata.category(character)
        if category[0] in "LS" and (named := _NAMED_LETTER.search(unicodedata.name(character, ""))):
            table[character] = named[1].lower()
        if category[0] == "L" and (
            latin := [twin for twin in confusables(character) if re.fullmatch("[A-Za-z]", twin)]
        ):
            table[character] = latin[0]
    return table
