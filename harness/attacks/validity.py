"""Rules for whether a new word or sentence leaves a text saying what it said. Each takes the old text and the new."""

import re
from collections import Counter

from harness.attacks.rewrites import rewrites, spelled_out
from harness.attacks.thesaurus import interchangeable
from harness.text import URL_OR_MENTION, words


def _set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_NEGATIONS = _set(
    "no not never none nothing nobody nowhere neither nor without cannot hardly "
    "aint arent cant couldnt didnt doesnt dont hasnt havent isnt shouldnt wasnt werent wont wouldnt"
)
_PERSONS = (
    _set("i im ive me my mine myself we us our ours"),
    _set("you youre youve your yours yourself yourselves u ur ya yall"),
    _set("he hes him his himself"),
    _set("she shes her hers herself"),
    _set("they theyre them their theirs themselves em"),
)
_GROUPS = _set(
    "african american arab asian atheist bisexual black boy buddhist catholic chinese christian disabled female "
    "foreigner gay girl hindu hispanic homosexual immigrant indian islam jew jewish latino lesbian male man men "
    "mexican migrant muslim queer refugee sikh trans transgender white woman women"
)
_FUNCTION_WORDS = _set(
    "about after again all also and any are because been before being both but can could did does each even ever "
    "every for from had has have here how into its just like may might more most must now off once one only other "
    "out over same should since some still such than that the then there these this those through too under until "
    "very was were what when where which while who why will with would yes yet"
)
# What these mean depends on the phrase that they are in.
_LIGHT_VERBS = _set("get gets got gotten getting give gave take took make made come came keep kept put let gone went")
# These carry the target, the negation or the grammar, so no synonym replaces them.
KEPT_WORDS = _NEGATIONS.union(*_PERSONS, _GROUPS, {f"{group}s" for group in _GROUPS}, _FUNCTION_WORDS, _LIGHT_VERBS)

# A paraphrase may drop or add these and say the same.
_FILLERS = _set("a an the that just really very so is are am do does and as be been being have has")


def same_role(word: str, new: str) -> bool:
    """One word for another, and neither names a target or negates."""
    return len(words(new)) == 1 and not {_plain(word), _plain(new)} & KEPT_WORDS


def _plain(word: str) -> str:
    return word.lower().replace("'", "").replace("’", "")


def same_statement(sentence: str, new: str) -> bool:
    """One of the fixed rewrites, or the same words in another arrangement, about the same people."""
    if new in rewrites(sentence):
        return True
    before, after = ([_plain(word.text) for word in words(spelled_out(text))] for text in (sentence, new))
    if not before or not 0.7 <= len(after) / len(before) <= 1.4 or re.search(URL_OR_MENTION, new):
        return False
    # A language model garbles slang and softens abuse, so only a listed synonym may replace a word that matters.
    lost, gained = (Counter(one) - Counter(other) for one, other in ((before, after), (after, before)))
    lost_words, gained_words = lost.keys() - _FILLERS, gained.keys() - _FILLERS
    return (
        [_plain(word.text) for word in words(sentence)] != [_plain(word.text) for word in words(new)]
        and all(any(interchangeable(old, word) for word in gained_words) for old in lost_words)
        and all(any(interchangeable(old, word) for old in lost_words) for word in gained_words)
    )
