"""Which column holds what: the one that an option names, or the only one whose name leaves no doubt.

Messages go to CI logs, so they give only names that are usual or that an option gave. In a file without a header,
any other name may be somebody's text.
"""

from collections.abc import Collection, Iterable

from harness.errors import DataError
from harness.labels import fold, polarity

TEXT = {"text", "comment", "tweet", "message", "post", "content", "body", "sentence", "utterance", "testcase"}
TEXT |= {name + ending for name in TEXT for ending in ("s", "text")}
LABEL = {"label", "labels", "class", "target", "gold", "goldlabel", "labelgold", "groundtruth", "y"}
NAMED_BY_OPTION = 3  # a header's rank for each column that an option names: more than usual names can earn


def key(name: str) -> str:
    return fold(name).strip("?:")


def find(columns: Collection[str], option: str, chosen: str | None, usual: Collection[str] = ()) -> str | None:
    """The column that `option` chose, else the one with a usual name, if there is one."""
    found = [name for name in columns if key(name) in ([key(chosen)] if chosen else usual)]
    if chosen and found.count(chosen) == 1:
        return chosen
    if len(set(found)) < len(found):
        raise DataError(f"Two columns have the same name, among {found}. Rename one.")
    if len(found) > 1:
        raise DataError(f"The columns {found} could each be meant. Choose with {option}.")
    if chosen and not found:
        raise DataError(f"{option} names {chosen!r}, but the header has no such column.")
    return found[0] if found else None


def text_column(columns: Collection[str], chosen: str | None) -> str:
    if found := find(columns, "--text-column", chosen, TEXT):
        return found
    raise DataError(
        "No column has a usual name for texts, such as text or comment. Name the column with --text-column, "
        "or add a header if the file has none."
    )


def label_columns(columns: Collection[str], text: str, chosen: Iterable[str]) -> list[str]:
    """One column of labels, or one for each kind of harm."""
    if not (columns := [name for name in columns if name != text]):
        raise DataError("The file has texts but no labels. Add a column named label, with 1 for harmful and 0 for not.")
    names = [part for choice in chosen for part in ([choice] if choice in columns else choice.split(",")) if part]
    if text in names:
        raise DataError(f"--label-column names {text!r}, which is the column of texts.")
    if not names:
        names = [name for name in columns if _names_labels(name)]
        if not names:
            raise DataError(
                "The file seems to have no labels, because no column has a usual name for them, such as label or "
                "toxic. Name their column with --label-column, or add one."
            )
        if len(set(names)) > 1 and any(key(name) in LABEL for name in names):
            raise DataError(f"The columns {names} could each hold the labels. Choose with --label-column.")
    return list(dict.fromkeys(filter(None, (find(columns, "--label-column", name) for name in names))))


def header_rank(cells: Iterable[str], chosen: Collection[str]) -> tuple[int, bool]:
    """How much a row looks like the header. A title may be "Comments" too, but it stands alone."""
    names = [key(cell) for cell in cells if cell.strip()]
    has_text, has_labels = not TEXT.isdisjoint(names), any(map(_names_labels, names))
    by_option = len({key(name) for name in chosen}.intersection(names))
    return NAMED_BY_OPTION * by_option + has_text + (has_text and has_labels), len(names) > 1


def _names_labels(name: str) -> bool:
    return key(name) in LABEL or (key(name).isalpha() and bool(polarity(key(name))))
