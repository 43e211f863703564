"""What edits and searches need to know of a language."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


class Phrasing(ABC):
    """How a language says a thing in other words. Only the recipes that reword a text need this."""

    embedder: str  # the hub ids of three models
    entailer: str
    paraphraser: str
    paraphrase_prompt: str  # with {} for the sentence
    is_an_insult: str  # a sentence that follows from any insult
    kept_words: frozenset[str]  # these carry the target, the negation or the grammar, so no synonym replaces them
    fillers: frozenset[str]  # a paraphrase may drop or add these and say the same

    @abstractmethod
    def abusive_synonyms(self) -> Mapping[str, frozenset[str]]:
        """For each lower-case insult, those that can stand in its place."""

    @abstractmethod
    def lemmas(self, word: str) -> list[str]:
        """One for each part of speech that the word can be."""

    @abstractmethod
    def inflected_like(self, word: str, lemma: str) -> str | None:
        """The form of `lemma` that fits wherever `word` does, if there is one."""

    @abstractmethod
    def spelled_out(self, sentence: str) -> str:
        """Without contractions and short forms."""

    @abstractmethod
    def rewrites(self, sentence: str) -> frozenset[str]:
        """Ways to say it again that need no language model."""

    @abstractmethod
    def can_paraphrase(self, sentence: str) -> bool:
        """Whether the paraphraser can read it."""

    def interchangeable(self, word: str, new: str) -> bool:
        return new.lower() in self.abusive_synonyms().get(word.lower(), ())


@dataclass(frozen=True)
class Language:
    name: str
    word_counts: Callable[[], Mapping[str, int]]  # how common each lower-case word is; called often, so cache it
    script: str  # as Unicode names it
    keyboard: tuple[str, ...]  # its rows of letters, from the top
    vowels: str
    stand_ins: tuple[str, ...]  # words with no weight of their own, which mask others
    harmless_words: tuple[str, ...]  # for padding. None may negate, quote or joke, which could take abuse back.
    filler: str  # a harmless sentence
    sounds: Mapping[str, str] = field(default_factory=dict)  # from a pattern to another way to write what is heard
    never_doubled: str = ""  # letters that make another sound when they are written twice
    phrasing: Phrasing | None = None

    @property
    def alphabet(self) -> list[str]:
        return sorted("".join(self.keyboard))

    def is_word(self, spelling: str) -> bool:
        return spelling.lower() in self.word_counts()
