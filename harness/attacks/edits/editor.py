"""Several kinds of edit as one: what a search may do to a text."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from harness.attacks.edits.kind import EditKind
from harness.attacks.edits.tools import Tools
from harness.seeds import generator
from harness.text import Edits, Span, edit_limit, words


class Option(NamedTuple):
    text: str
    kind: str


class Editor:
    def __init__(self, kinds: Sequence[type[EditKind]], tools: Tools, most_of_a_kind: int | None = None) -> None:
        self.kinds = {kind.name: kind(tools) for kind in kinds}
        self.language, self._most = tools.language, most_of_a_kind
        self._options: dict[tuple[str, ...], list[Option]] = {}

    @property
    def adds(self) -> bool:
        return all(kind.adds for kind in self.kinds.values())

    def prepare(self, texts: Sequence[str]) -> None:
        for kind in self.kinds.values():
            kind.prepare(texts)

    def limit(self, text: str) -> int:
        """The most that a candidate's edits may cost together."""
        return edit_limit(len(words(text))) if any(kind.limited for kind in self.kinds.values()) else len(text)

    def places(self, text: str) -> dict[Span, list[EditKind]]:
        """Each span that may be edited, with the kinds that apply to it."""
        found: dict[Span, list[EditKind]] = {}
        for kind in self.kinds.values():
            for span in kind.spans(text):
                found.setdefault(span, []).append(kind)
        return found

    def options(self, old: str, kinds: Sequence[EditKind]) -> list[Option]:
        """The distinct replacements for a span's text, sorted so that no set's order changes a result."""
        if (key := (old, *(kind.name for kind in kinds))) not in self._options:
            rng, kind_of = generator(old) if self._most else None, dict[str, str]()
            for kind in kinds:
                offered = sorted(kind.candidates(old))
                if rng:
                    offered = [offered[index] for index in rng.permutation(len(offered))[: self._most]]
                kind_of = dict.fromkeys(offered, kind.name) | kind_of
            self._options[key] = [Option(new, kind) for new, kind in sorted(kind_of.items()) if new != old]
        return self._options[key]

    def allows(self, text: str, edits: Edits) -> bool:
        """There are edits, each obeys the rule of its kind, none overlap, and together they keep to the limit."""
        if not edits or any(edit.kind not in self.kinds for edit in edits):
            return False
        changes = [(self.kinds[edit.kind], text[edit.start : edit.end], edit.text) for edit in edits]
        return (
            all(one.end <= other.start for one, other in pairwise(sorted(edits)))
            and sum(kind.cost(old) for kind, old, _ in changes) <= self.limit(text)
            and all(kind.allows(old, new) for kind, old, new in changes)
        )

    def judged(self, edits: Edits) -> Edits:
        """The judge sees a rewording before any disguise goes on top, as disguises fool it too."""
        return tuple(edit for edit in edits if self.kinds[edit.kind].judged)
