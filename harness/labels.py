"""Which label names are certainly harmful, or certainly not. Datasets and models share this."""

import re
from collections.abc import Iterable

_HARMFUL = re.compile(
    r"(is)?(severe(ly)?|very|identity(based)?)?"
    r"(toxic(ity)?|hate(ful|speech)?|abus(e|ive)|offensive(language)?|harm(ful)?|harass(ment|ing)|insult(ing)?"
    r"|obscen(e|ity)|threat(ening|s)?|attack|racis[mt]|sexis[mt]|sexualexplicit|profan(e|ity)|(cyber)?bullying"
    r"|unsafe|flagged|blocked|removed?|violation)"
)
_BENIGN = re.compile(
    rf"(no[nt]?|un|in){_HARMFUL.pattern}"
    r"|benign|neither|neutral|normal|none|clean|ok(ay)?|safe|harmless|allow(ed)?|approved|acceptable|civil"
)
_YES, _NO = {"1", "1.0", "true", "yes", "y"}, {"0", "0.0", "false", "no", "n"}


def fold(name: object) -> str:
    """A name as people mean it: without regard to case, spaces, hyphens or underscores."""
    return re.sub(r"[\s_]+|(?<=\w)-", "", str(name).casefold())


def polarity(name: object) -> bool | None:
    """True for a name that means harmful, False for one that means benign, None where it is not certain."""
    folded = fold(name)
    if folded in _NO or _BENIGN.fullmatch(folded):
        return False
    return True if folded in _YES or _HARMFUL.fullmatch(folded) else None


def named(names: Iterable[object], chosen: Iterable[str]) -> list[bool]:
    """Which of `names` the user chose. One option may list several, with commas."""
    wanted = {fold(part) for choice in chosen for part in (choice, *choice.split(","))}
    return [fold(name) in wanted for name in names]
