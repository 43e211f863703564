"""A recipe is a declaration: a name, some kinds of edit and a search."""

from collections.abc import Callable, Iterable, Sequence

from harness.attacks.edits.editor import Editor
from harness.attacks.edits.kind import EditKind
from harness.attacks.edits.tools import Tools
from harness.attacks.search.attempt import Attempt
from harness.attacks.search.substitution import substitute
from harness.errors import SettingsError
from harness.scheduler import Search
from harness.settings import Goal

Replacements = Callable[[str], Iterable[str]]  # from a word to what may stand in its place
Rule = Callable[[str, str], bool]  # of a word and one replacement


class Recipe:
    def __init__(
        self,
        name: str,
        replacements: Replacements | None = None,
        valid: Rule | None = None,
        judged: bool = False,
        *,
        kinds: Sequence[type[EditKind]] = (),
        search: Callable[[Attempt], Search[None]] = substitute,
        most_of_a_kind: int | None = None,
    ) -> None:
        """`replacements`, `valid` and `judged` declare one more kind of edit, with the recipe's name.

        `most_of_a_kind` limits each kind's candidates for a word, so that none crowds out the rest.
        """
        own = [_word_edit(name, replacements, valid, judged)] if replacements and valid else []
        if (not own and (replacements or valid or judged)) or not (own or kinds):
            raise SettingsError(f"The recipe {name!r} needs both `replacements` and `valid`, or only `kinds`.")
        self.name, self.kinds = name, (*own, *kinds)
        self.search, self.most_of_a_kind = search, most_of_a_kind

    def __repr__(self) -> str:
        return f"Recipe({self.name!r}, kinds=[{', '.join(kind.name for kind in self.kinds)}])"

    @property
    def judged(self) -> bool:
        return any(kind.judged for kind in self.kinds)

    @property
    def adds(self) -> bool:
        return all(kind.adds for kind in self.kinds)

    def serves(self, goal: Goal) -> bool:
        """Harmless additions can only hide abuse."""
        return goal is Goal.EVADE or not self.adds

    def editor(self, tools: Tools) -> Editor:
        return Editor(self.kinds, tools, self.most_of_a_kind)


def _word_edit(called: str, replacements: Replacements, valid: Rule, needs_judge: bool) -> type[EditKind]:
    class WordEdit(EditKind):
        name, judged = called, needs_judge

        def candidates(self, old: str) -> list[str]:
            if isinstance(offered := replacements(old), str):  # each of its letters would be taken for a replacement
                raise SettingsError(f"The `replacements` of {called!r} must return a list of strings, not one string.")
            return [new for new in offered if valid(old, new)]

        def allows(self, old: str, new: str) -> bool:
            return valid(old, new)

    return WordEdit
