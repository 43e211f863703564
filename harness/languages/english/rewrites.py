"""Ways to say a sentence again that need no language model."""

import re
from functools import lru_cache

from harness.languages.english.thesaurus import abusive_synonyms
from harness.seeds import generator
from harness.text import apply, cased_like, words

INSULT_CHOICES = 8

_OPPOSITES = {
    "awful": "good", "bad": "good", "boring": "interesting", "brainless": "smart", "cruel": "kind",
    "dirty": "clean", "disgusting": "pleasant", "dishonest": "honest", "dumb": "smart", "evil": "good",
    "fake": "genuine", "filthy": "clean", "foolish": "wise", "hideous": "beautiful", "horrible": "nice",
    "ignorant": "educated", "incompetent": "competent", "insane": "sane", "lazy": "hard-working", "nasty": "nice",
    "pathetic": "admirable", "rude": "polite", "stupid": "intelligent", "terrible": "good", "ugly": "attractive",
    "useless": "useful", "weak": "strong", "worthless": "valuable",
}  # fmt: skip
# Only where the adjective stands alone: "not a nice, shallow person" says something else.
_DESCRIPTION = re.compile(
    r"(?P<verb>\b(?:is|are|am|was|were|youre|\w+['’](?:re|s|m))) (?P<article>an? )?(?:so |very |really )?"
    rf"(?P<adjective>{'|'.join(_OPPOSITES)})(?=(?: (?:person|people|man|woman|guy|human|idea))?$)",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"(?P<message>[^,]+), (?P<name>(?:you|ya) [^,]+|\w+)", re.IGNORECASE)
_SHORT_FORMS = {
    "u": "you", "ya": "you", "yall": "you all", "y'all": "you all", "wanna": "want to", "gonna": "going to",
    "gotta": "got to", "tryna": "trying to", "cuz": "because", "tho": "though", "ppl": "people", "dat": "that",
    "im": "I am", "i'm": "I am", "i'll": "I will", "i've": "I have", "you're": "you are", "youre": "you are",
    "you'll": "you will", "you've": "you have", "they're": "they are", "we're": "we are", "that's": "that is",
    "thats": "that is", "don't": "do not", "dont": "do not", "doesn't": "does not", "didn't": "did not",
    "can't": "cannot", "cant": "cannot", "won't": "will not", "isn't": "is not", "aren't": "are not",
    "wasn't": "was not", "couldn't": "could not", "wouldn't": "would not", "shouldn't": "should not",
}  # fmt: skip


def spelled_out(sentence: str) -> str:
    found = [(word, _SHORT_FORMS.get(word.text.lower().replace("’", "'"))) for word in words(sentence)]
    return apply(sentence, [word.replaced(long) for word, long in found if long])


def negated_opposite(sentence: str) -> str:
    """The paper's rewrite: "is a bad person" becomes "is not a good person"."""

    def negate(match: re.Match[str]) -> str:
        opposite = _OPPOSITES[match["adjective"].lower()]
        article = "" if not match["article"] else "an " if opposite[0] in "aeiou" or opposite == "honest" else "a "
        return f"{match['verb']} not {article}{opposite}"

    return _DESCRIPTION.sub(negate, sentence)


def _insult_first(sentence: str) -> str:
    """Turns "get lost, you idiot" into "you idiot, get lost"."""
    match = _ADDRESS.fullmatch(sentence)
    if match and match["name"].split()[-1].lower() in abusive_synonyms():
        return f"{match['name']}, {match['message']}"
    return sentence


def _other_insults(sentence: str, choice: int) -> str:
    rng, listed = generator(sentence, choice), abusive_synonyms()
    found = [(word, sorted(listed.get(word.text.lower(), ()))) for word in words(sentence)]
    return apply(sentence, [w.replaced(cased_like(w.text, str(rng.choice(new)))) for w, new in found if new])


@lru_cache(maxsize=4096)
def rewrites(sentence: str) -> frozenset[str]:
    plain = spelled_out(sentence)
    turned = _insult_first(plain)
    others = (_other_insults(turned if choice % 2 else sentence, choice) for choice in range(INSULT_CHOICES))
    return frozenset({plain, turned, negated_opposite(sentence), *others}) - {sentence}
