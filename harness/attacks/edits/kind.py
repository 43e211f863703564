"""A kind of edit: where it applies, what it offers there, the rule that it obeys and what it costs."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from harness.attacks.edits.tools import Tools
from harness.text import Span, words

LONGEST_WORD = 40


class EditKind:
    """By default it replaces one word, by any of its candidates."""

    name: ClassVar[str]
    judged: ClassVar[bool] = False  # a judge model must also agree that the label is kept
    limited: ClassVar[bool] = True  # it counts toward the edit limit
    adds: ClassVar[bool] = False  # it leaves the text itself as it is, and so covers nothing

    def __init__(self, tools: Tools) -> None:
        self.tools, self.language = tools, tools.language

    @property
    def models(self) -> tuple[str, ...]:
        """The hub ids of the models that its candidates come from."""
        return ()

    def prepare(self, texts: Sequence[str]) -> None:
        """Work that is faster for many texts at once. Candidates are asked for these texts alone."""

    def spans(self, text: str) -> list[Span]:
        """A longer run of letters is no word that a reader knows, and has too many misspellings to list."""
        return [word for word in words(text) if len(word.text) <= LONGEST_WORD]

    def candidates(self, old: str) -> Iterable[str]:
        """What may stand in a span's place. Each must obey the rule."""
        return ()

    def allows(self, old: str, new: str) -> bool:
        """The rule. No flip counts unless each of its edits obeys it, whichever search proposed them."""
        return new in self.candidates(old)

    def cost(self, old: str) -> int:
        """How much of the edit limit replacing a span takes."""
        return max(1, len(words(old))) if self.limited else 0
