"""Cuts a long text into overlapping windows, so that nothing in it goes unread."""

from bisect import bisect_left, bisect_right
from itertools import accumulate


def windows(text: str, size: int) -> list[str]:
    """Of at most `size` bytes each, since no tokeniser makes more tokens than bytes. A quarter of each is repeated."""
    if _bytes(text) <= size:
        return [text]
    step = max(1, size // 4)  # a character has up to four bytes
    pieces = [
        piece
        for word in text.split()
        for piece in ([word] if _bytes(word) <= size else [word[at : at + step] for at in range(0, len(word), step)])
    ]
    starts = list(accumulate((_bytes(piece) + 1 for piece in pieces), initial=0))
    found, first, end = [], 0, 0
    while end < len(pieces):
        end = max(first + 1, bisect_right(starts, starts[first] + size + 1) - 1)
        found.append(" ".join(pieces[first:end]))
        first = max(first + 1, bisect_left(starts, starts[end] - size // 4))
    return found or [""]


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))
