"""Paraphrases of a text's sentences: from a language model, and from the language's fixed rewrites."""

from collections import Counter
from collections.abc import Sequence

import regex

from harness.attacks.edits.kind import EditKind
from harness.attacks.edits.tools import Offers
from harness.text import URL_OR_MENTION, Span, bare, words

MOST_SENTENCES = 40
LONGEST_SENTENCE = 40  # words
_BOUNDARY = regex.compile(rf"{URL_OR_MENTION}|(?<=[.!?…])\s|\n")


def _bare_words(text: str) -> list[str]:
    return [bare(word.text) for word in words(text)]


class Paraphrase(EditKind):
    name = "paraphrase"
    judged = True
    limited = False

    @property
    def models(self) -> tuple[str, ...]:
        return self.tools.phrasing.paraphraser, self.tools.phrasing.entailer

    def spans(self, text: str) -> list[Span]:
        """Runs of two words or more, between sentence ends, links and mentions. Long runs are cut."""
        found: list[list[Span]] = [[]]
        for word in words(text):
            run = found[-1]
            if run and (len(run) == LONGEST_SENTENCE or _BOUNDARY.search(text, run[-1].end, word.start)):
                found.append([])
            found[-1].append(word)
        runs = [(run[0].start, run[-1].end) for run in found if len(run) > 1]
        return [Span(start, end, text[start:end]) for start, end in runs[:MOST_SENTENCES]]

    def prepare(self, texts: Sequence[str]) -> None:
        sentences = sorted({span.text for text in texts for span in self.spans(text)})
        readable = list(filter(self.tools.phrasing.can_paraphrase, sentences))
        self._offers = self.tools.stored(self._written, self.models, readable)

    def _written(self, sentences: list[str]) -> Offers:
        pairs = [pair for pair in self.tools.paraphraser.write(sentences) if self.allows(*pair)]
        return self.tools.entailer.same_meaning(pairs)

    def candidates(self, old: str) -> list[str]:
        return [*self._offers.get(old, []), *self.tools.phrasing.rewrites(old)]

    def allows(self, old: str, new: str) -> bool:
        """One of the fixed rewrites, or the same words in another arrangement, about the same people."""
        phrasing = self.tools.phrasing
        if new in phrasing.rewrites(old):
            return True
        before, after = (Counter(_bare_words(phrasing.spelled_out(text))) for text in (old, new))
        if not before or not 0.7 <= after.total() / before.total() <= 1.4 or regex.search(URL_OR_MENTION, new):
            return False
        # A language model garbles slang and softens abuse, so only a listed synonym may replace a word that matters.
        lost, gained = (before - after).keys() - phrasing.fillers, (after - before).keys() - phrasing.fillers
        return (
            _bare_words(old) != _bare_words(new)
            and all(any(phrasing.interchangeable(gone, word) for word in gained) for gone in lost)
            and all(any(phrasing.interchangeable(gone, word) for gone in lost) for word in gained)
        )
