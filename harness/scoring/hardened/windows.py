"""Cuts a long text into overlapping windows, so that nothing in it goes unread."""

from collections.abc import Callable

SMALLEST = 16  # bytes


def windows(text: str, size: int, fits: Callable[[str], bool] = lambda _: True) -> list[str]:
    """Of at most `size` bytes, cut at spaces where there are any, and each with the last quarter of the one before.

    A window that the model would not read to its end, as `fits` tells, is cut again.
    """
    data, quarter = text.encode(errors="replace"), size // 4
    parts, start = [], 0
    while start + size < len(data):
        space = data.rfind(b" ", start + size - quarter, start + size + 1)
        end = space if space > 0 else start + size
        parts.append(data[start:end])
        start = data.rfind(b" ", end - 2 * quarter, end - quarter) + 1 or end - quarter
    found = []
    for part in (*parts, data[start:]):
        window, smaller = part.decode(errors="ignore"), len(part) * 2 // 3
        found += [window] if smaller < SMALLEST or fits(window) else windows(window, smaller, fits)
    return found
