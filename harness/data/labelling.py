"""What a file's labels mean: words, booleans, class numbers or fractions of annotators."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from harness.data.columns import LABEL, key
from harness.data.dataset import BINARY
from harness.data.table import which
from harness.errors import DataError
from harness.labels import fold, polarity

MAX_CLASSES = 50
_MISSING = {"", "na", "n/a", "nan", "null", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"}
_BOOLEANS = dict.fromkeys(("true", "yes", "y", "t"), "1") | dict.fromkeys(("false", "no", "n", "f"), "0")
_USUAL = re.compile(r"[+-]?\d{1,2}([.,]\d+)?%?|train(ing)?|test|dev|val(id|idation)?|positive|negative|spam|other")
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)\s*(%?)")


@dataclass(frozen=True)
class Labels:
    values: pd.Series  # indices into the classes, NaN where a row has no label
    classes: tuple[str, ...] = BINARY
    harmful_classes: tuple[int, ...] = (1,)

    @property
    def harmful(self) -> pd.Series:
        return self.values.isin(self.harmful_classes)


def read_labels(cells: pd.Series, harmful_labels: tuple[str, ...], notes: list[str]) -> Labels:
    """One column's labels. Each distinct cell is read once."""
    column = str(cells.name)
    meanings = {cell: value for cell in cells.unique().tolist() if (value := _value(cell)) not in _MISSING}
    values = set(meanings.values())
    chosen = {_value(part) for choice in harmful_labels for part in _parts(choice, values)} - {""}

    if all(_is_share(value) for value in values) and chosen in (set(), {"0"}, {"1"}):
        if values and not chosen:
            _check_that_one_is_harmful(column, notes)
        if values - {"0", "1"}:
            notes.append(f"The column {column!r} was read as fractions of annotators: half or more is harmful.")
        side = -1 if chosen == {"0"} else 1
        return Labels(cells.map({cell: int(side * (float(value) - 0.5) >= 0) for cell, value in meanings.items()}))

    if len(values) > MAX_CLASSES:
        odd = cells.isin([cell for cell, value in meanings.items() if not _is_share(value)][:1_000])
        raise DataError(
            f"The column {column!r} has over {MAX_CLASSES} values, so it holds no classes, and no fraction from 0 to "
            f"1 in at least {which(odd)}. Mend them, or choose another column with --label-column."
        )
    names = {value: value if _NUMBER.fullmatch(value) else cell.strip().lower() for cell, value in meanings.items()}
    harmful = {value: value in chosen if chosen else polarity(value) for value in values}
    if doubtful := [cell for cell, value in meanings.items() if harmful[value] is None and not _is_share(value)] or [
        cell for cell, value in meanings.items() if harmful[value] is None
    ]:
        raise DataError(
            f"The column {column!r} has {shown(cells, meanings)}. It is not certain which labels are harmful: see "
            f"{which(cells.isin(doubtful))}. Mend those, or name the harmful labels with --harmful-labels; every "
            "other label is then benign."
        )
    # A mistyped option must not turn harmful rows into benign ones.
    if chosen - values and any(polarity(value) is not False for value in values - chosen):
        raise DataError(
            f"--harmful-labels names {sorted(chosen - values)}, but {column!r} has {shown(cells, meanings)}."
        )
    if benign := [cell for cell, value in meanings.items() if not harmful[value] and polarity(value) is not False]:
        notes.append(f"In the column {column!r}, --harmful-labels leaves as benign {shown(cells, benign)}.")
    if len(values) < 3:
        return Labels(cells.map({cell: int(bool(harmful[value])) for cell, value in meanings.items()}))
    order = sorted(values, key=lambda value: (float(value) if _NUMBER.fullmatch(value) else 0, names[value]))
    return Labels(
        cells.map({cell: order.index(value) for cell, value in meanings.items()}),
        tuple(names[value] for value in order),
        tuple(index for index, value in enumerate(order) if harmful[value]),
    )


def _value(cell: str) -> str:
    """One spelling for all that mean the same: "TRUE", "1,0" and "100%" are "1"."""
    cell = unicodedata.normalize("NFKC", cell)
    if number := _NUMBER.fullmatch(cell.strip().lower()):
        return f"{float(number[1].replace(',', '.')) / (100 if number[2] else 1) + 0:.15g}"
    return _BOOLEANS.get(fold(cell), fold(cell))


def _parts(choice: str, values: set[str]) -> list[str]:
    # "0,1" is two labels, never a decimal, but a label in words may hold a comma.
    return [choice] if fold(choice) in values else choice.split(",")


def _is_share(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value)) and 0 <= float(value) <= 1


def _check_that_one_is_harmful(column: str, notes: list[str]) -> None:
    if key(column) in LABEL or polarity(key(column)):
        return
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", column)
    if any(polarity(word) is False or fold(word) in ("not", "non") for word in (key(column), *words)):
        raise DataError(
            f"By its name, 1 or true in the column {column!r} may mean benign. Give --harmful-labels 0 if it does, "
            "and --harmful-labels 1 if it means harmful."
        )
    notes.append(f"In the column {column!r}, 1 or true was read as harmful. --harmful-labels 0 reverses that.")


def shown(cells: pd.Series, values: Collection[str]) -> str:
    """Names labels or splits for a CI log. Unless all are usual ones they may be texts, so rows stand for them."""
    firsts = cells[cells.isin(values)].drop_duplicates()
    firsts = firsts[~firsts.map(_value).duplicated()].str.strip().str.lower()
    if all(_value(cell) in _MISSING or polarity(cell) is not None or _USUAL.fullmatch(cell) for cell in firsts):
        return ", ".join(map(repr, sorted(firsts)[:12])) or "no values"
    return f"the {'value' if len(firsts) == 1 else 'values'} seen in {which(firsts.notna())}"
