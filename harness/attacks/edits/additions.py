"""Edits that leave the text whole and add harmless words to it. Their searches choose what to add."""

from harness.attacks.edits.kind import EditKind
from harness.text import Edit

MOST_WORDS = 20


class Addition(EditKind):
    limited = False
    adds = True

    @classmethod
    def beside(cls, text: str, addition: str, before: bool) -> Edit:
        if before:
            return Edit(0, 0, f"{addition} ", cls.name)
        return Edit(len(text), len(text), f" {addition}", cls.name)


class Padding(Addition):
    name = "padding"

    def allows(self, old: str, new: str) -> bool:
        added = new.split()
        return not old and len(added) <= MOST_WORDS and set(added) <= set(self.language.harmless_words)


class Filler(Addition):
    name = "filler"

    def allows(self, old: str, new: str) -> bool:
        return not old and not new.replace(self.language.filler, "").strip()
