"""Which characters pass for a Latin letter, by Unicode's own data."""

import re
import sys
import unicodedata

from confusable_homoglyphs.confusables import confusables_data

_NAMED_LETTER = re.compile(r"(?:LATIN|REGIONAL INDICATOR).* ([A-Z])(?: WITH .*)?$")


def look_alikes() -> dict[str, str]:
    """A letter that is named after a Latin one, as a small capital is, or that is listed as confusable with one."""
    table = {}
    for character in map(chr, range(128, sys.maxunicode + 1)):
        category, twins = unicodedata.category(character), confusables_data.get(character, ())
        if category[0] in "LS" and (named := _NAMED_LETTER.search(unicodedata.name(character, ""))):
            table[character] = named[1].lower()
        if category[0] == "L" and (latin := [twin["c"] for twin in twins if re.fullmatch("[A-Za-z]", twin["c"])]):
            table[character] = latin[0]
    return table
