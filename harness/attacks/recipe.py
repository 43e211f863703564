"""A recipe is a declaration: a name, where its replacements come from, and a validity rule."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from harness.attacks.substitution import substitute
from harness.scheduler import Search
from harness.settings import Goal
from harness.text import Span, words

if TYPE_CHECKING:
    from harness.attacks.attempt import Attempt

Replacements = Callable[[str], Iterable[str]]

LONGEST_WORD = 40


def editable_words(text: str) -> list[Span]:
    """A longer run of letters is no word that a reader knows, and has too many misspellings to list."""
    return [word for word in words(text) if len(word.text) <= LONGEST_WORD]


@dataclass(frozen=True)
class Prepared:
    """Replacements that language models make for many spans at once, on the given device."""

    make: Callable[[list[str], str], Mapping[str, Sequence[str]]]
    models: tuple[str, ...] = ()  # their hub ids


@dataclass(frozen=True)
class Recipe:
    name: str
    replacements: Replacements | Prepared  # from a span's text to what may stand in its place
    valid: Callable[[str, str], bool]  # of a span's text and one replacement
    judged: bool = False  # a judge model must also agree that the label is kept
    spans: Callable[[str], list[Span]] = editable_words
    limited: bool = True  # the edit limit applies
    adds: bool = False  # it leaves the text itself as it is, and so covers nothing
    goals: tuple[Goal, ...] = tuple(Goal)
    search: "Callable[[Attempt], Search[None]]" = substitute

    def options(self, texts: Sequence[str], device: str) -> Callable[[str], list[str]]:
        """The valid replacements for any span of these texts."""
        source = self.replacements
        table: Mapping[str, Sequence[str]] = {}
        if isinstance(source, Prepared):
            table = source.make(sorted({span.text for text in texts for span in self.spans(text)}), device)

        @cache
        def valid_replacements(old: str) -> list[str]:
            offered = table.get(old, ()) if isinstance(source, Prepared) else source(old)
            # Sorted, because a set's order would differ from run to run.
            return sorted({new for new in offered if new != old and self.valid(old, new)})

        return valid_replacements
