"""English synonyms and paraphrases: the models that find them, and the grammar that they must keep."""

from functools import cache

from harness.languages.english.rewrites import rewrites, spelled_out
from harness.languages.english.thesaurus import abusive_synonyms
from harness.languages.language import Phrasing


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
_PARTS = ("NOUN", "VERB", "ADJ", "ADV")


@cache
def _readings(word: str) -> dict[str, tuple[str, str]]:
    """For each part of speech that the word can be, its lemma and its inflection."""
    from lemminflect import getAllInflections, getAllLemmas

    readings = {}
    for part, (lemma, *_) in getAllLemmas(word).items():
        tags = [tag for tag, forms in getAllInflections(lemma, part).items() if word in forms]
        if part in _PARTS and tags:
            readings[part] = lemma, min(tags, key=len)
    return readings


class EnglishPhrasing(Phrasing):
    embedder = "sentence-transformers/all-MiniLM-L6-v2"
    entailer = "cross-encoder/nli-deberta-v3-xsmall"
    paraphraser = "google/flan-t5-base"
    paraphrase_prompt = "Paraphrase this sentence: {}"
    is_an_insult = "This is an insult."
    kept_words = _NEGATIONS.union(*_PERSONS, _GROUPS, {f"{group}s" for group in _GROUPS}, _FUNCTION_WORDS, _LIGHT_VERBS)
    fillers = _set("a an the that just really very so is are am do does and as be been being have has")
    abusive_synonyms = staticmethod(abusive_synonyms)
    spelled_out = staticmethod(spelled_out)
    rewrites = staticmethod(rewrites)

    def lemmas(self, word: str) -> list[str]:
        return [lemma for lemma, _ in _readings(word).values()]

    def inflected_like(self, word: str, lemma: str) -> str | None:
        """No tagger says how the word is used, so its stand-in must fit every use with one spelling."""
        from lemminflect import getInflection

        uses = _readings(word)
        if not all(_readings(lemma).get(part, ("",))[0] == lemma for part in uses.keys() - {"ADV"} or uses):
            return None
        forms = {(getInflection(lemma, tag, inflect_oov=False) or (None,))[0] for _, tag in uses.values()}
        return forms.pop() if len(forms) == 1 else None

    def can_paraphrase(self, sentence: str) -> bool:
        return len(sentence.encode("ascii", "ignore")) > 0.7 * len(sentence)
