"""Whether an attack that found no flip ever reached what the decision rests on. If not, holding proves nothing.

Words are masked by stand-ins rather than deleted, since servers refuse very short texts.
"""

from collections.abc import Iterable, Sequence
from itertools import cycle, islice

from harness.attacks.search.guidance import Measure, Ranking
from harness.scheduler import Search
from harness.text import Edit, Span, apply, words

_NOISE = 0.1  # a share of the text's weight


def edited_words(text: str, edits: Iterable[Edit]) -> list[Span]:
    """A rewording of several words edits only those that it does not keep."""
    found = set()
    for start, end, new, _ in edits:
        old = words(text[start:end])
        kept = {word.text for word in words(new)} if len(old) > 1 else ()
        found |= {Span(start + word.start, start + word.end, word.text) for word in old if word.text not in kept}
    return sorted(found)


def is_covered(
    text: str, margin: float, edited: list[Span], ranking: Ranking, measure: Measure, stand_ins: Sequence[str]
) -> Search[bool]:
    """`ranking` has LIME's weight for each word. Emoji, links and punctuation are weighed here, as one more."""

    def masked(spans: list[Span]) -> str:
        return apply(text, map(Span.replaced, spans, cycle(stand_ins)))

    spelled = [word for word in words(text) if any(map(str.isalnum, word.text))]
    blank = " ".join(islice(cycle(stand_ins), len(spelled)))
    unedited, signs, nothing = yield from measure([masked(edited), masked(spelled), blank])

    def keeps_the_decision(part: float) -> bool:
        """On its own, and with half of the text's weight. A part that the model refused may."""
        return not (part <= 0 or (margin > nothing and part < (margin + nothing) / 2))

    if signs > max(nothing, 0) and keeps_the_decision(signs):  # then no edit of a word could have shown anything
        return False
    reached, noise = {word.text for word in edited}, _NOISE * max(margin, margin - nothing)
    heaviest_edited = max(ranking.get(word, 0) for word in reached)
    heaviest_other = max([noise, signs - nothing, *(ranking[word] for word in ranking.keys() - reached)])
    if heaviest_edited > max(noise, heaviest_other / 2):
        return True
    # LIME's short masks show nothing of a phrase, so where no word stands out, the edited ones are weighed together.
    return heaviest_other == noise and not keeps_the_decision(unedited)
