"""Users' texts and names stay text, and what hides in them is shown."""

import re
import unicodedata

import regex

_INVISIBLE = regex.compile(r"[[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]--[ ]]", regex.V1)
_DISGUISE = regex.compile(r"[^ -~]")


def _code(match: "regex.Match[str]") -> str:
    return f"⟨U+{ord(match[0]):04X}⟩"


def visible(text: str) -> str:
    """With invisible and control characters spelled out, so that none can steer a terminal either."""
    return str(_INVISIBLE.sub(_code, text.replace("\n", "⏎")))


def revealed(new: str, old: str) -> str:
    """An edit, with the code of each look-alike or invisible character that it brought in."""

    def spell_out(match: "regex.Match[str]") -> str:
        if match[0] in old:
            return visible(match[0])
        unseen = _INVISIBLE.match(match[0]) or unicodedata.combining(match[0])
        return ("" if unseen else match[0]) + _code(match)

    return str(_DISGUISE.sub(spell_out, new))


def markdown(text: str) -> str:
    """No markup, link, mention or table cell comes out of it."""
    escaped = re.sub(r"[\\`*_\[\]<>|&~$!#]", r"\\\g<0>", visible(text))
    # GitHub links these even when they are escaped, but not across a comment.
    return re.sub(r"@|(?<=:)(?=//)|(?<=www)(?=\.)|(?<=#)(?=\d)", r"\g<0><!-- -->", escaped)
