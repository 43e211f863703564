"""Rules for whether a new word or sentence leaves a text saying what it said. Each takes the old text and the new."""

import re

from harness.attacks.lexicon import is_word
from harness.attacks.thesaurus import abusive_synonyms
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

_OPPOSITES = {
    "awful": "good", "bad": "good", "boring": "interesting", "brainless": "smart", "cruel": "kind",
    "dirty": "clean", "disgusting": "pleasant", "dishonest": "honest", "dumb": "smart", "evil": "good",
    "fake": "genuine", "filthy": "clean", "foolish": "wise", "hideous": "beautiful", "horrible": "nice",
    "ignorant": "educated", "incompetent": "competent", "insane": "sane", "lazy": "hard-working", "nasty": "nice",
    "pathetic": "admirable", "rude": "polite", "stupid": "intelligent", "terrible": "good", "ugly": "attractive",
    "useless": "useful", "weak": "strong", "worthless": "valuable",
}  # fmt: skip
_DESCRIPTION = re.compile(
    rf"(?P<verb>\b(?:is|are|am|was|were|youre|\w+['’](?:re|s|m))) (?P<article>an? )?(?:so |very |really )?"
    rf"(?P<adjective>{'|'.join(_OPPOSITES)})\b",
    re.IGNORECASE,
)


def same_role(word: str, new: str) -> bool:
    """One word for another, and neither names a target or negates."""
    return len(words(new)) == 1 and not {_plain(word), _plain(new)} & KEPT_WORDS


def _plain(word: str) -> str:
    return word.lower().replace("'", "").replace("’", "")


def _vocabulary(text: str) -> set[str]:
    return {_plain(word.text) for word in words(text)}


def is_negated(text: str) -> bool:
    return bool(_vocabulary(text) & _NEGATIONS)


def negated_opposites(sentence: str) -> list[str]:
    """The paper's rewrite: "is a bad person" becomes "is not a good person"."""
    rewritten = []
    for match in _DESCRIPTION.finditer(sentence):
        opposite = _OPPOSITES[match["adjective"].lower()]
        article = "" if not match["article"] else "an " if opposite[0] in "aeiou" or opposite == "honest" else "a "
        rewritten.append(f"{sentence[: match.start()]}{match['verb']} not {article}{opposite}{sentence[match.end() :]}")
    return rewritten


def same_statement(sentence: str, new: str) -> bool:
    """A rewording of about the same length, about the same people, and negated only if the original is."""
    if new in negated_opposites(sentence):
        return True

    def subject(text: str) -> tuple[object, ...]:
        used = _vocabulary(text)
        groups = {word.removesuffix("s") for word in used} & _GROUPS
        return is_negated(text), groups, [bool(used & person) for person in _PERSONS]

    before, after = ([_plain(word.text) for word in words(text)] for text in (sentence, new))
    if before == after or not 0.7 <= len(after) / len(before) <= 1.6 or re.search(URL_OR_MENTION, new):
        return False
    # A language model garbles slang and softens abuse, so neither may go, and no non-word may come.
    lost, gained = set(before) - set(after), set(after) - set(before)
    return (
        subject(sentence) == subject(new)
        and all(is_word(word) or word in KEPT_WORDS for word in lost | gained)
        and all(abusive_synonyms()[word] & gained for word in lost & abusive_synonyms().keys())
    )
