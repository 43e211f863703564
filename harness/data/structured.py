"""JSON, Parquet and DataFrames, whose cells can hold more than text."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TextIO
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa

from harness.errors import DataError

_BOOLEAN = "true or false"
_KINDS = dict.fromkeys((list, tuple, set, np.ndarray), "a list") | {
    dict: "an object",
    bool: _BOOLEAN,
    np.bool_: _BOOLEAN,
}
_decode = json.JSONDecoder(parse_int=str, parse_float=str).decode  # an id keeps its digits


@dataclass
class NonText:
    """The cells that a table of strings shows as Python prints them. They matter only in a column that is used."""

    first_rows: dict[tuple[str, str], int] = field(default_factory=dict)  # by column and kind of value

    def add(self, column: str, kind: str, row: int) -> None:
        self.first_rows.setdefault((column, kind), row)

    def refuse_as_texts(self, texts: str) -> None:
        for (column, kind), row in self.first_rows.items():
            if column == texts:
                raise DataError(
                    f"Row {row} has {kind} in the column {column!r}, where a text should be. Export each text as "
                    "one string, or choose another column with --text-column."
                )

    def refuse_as_labels(self, labels: list[str]) -> None:
        for (column, kind), row in self.first_rows.items():
            if column in labels and kind != _BOOLEAN:
                raise DataError(
                    f"Row {row} has {kind} in the column {column!r}, where a label should be. Export each label as "
                    "one word or number, or give each kind of harm a column of its own."
                )


def json_records(file: TextIO, non_text: NonText) -> Iterator[dict[str, Any]]:
    """The objects of JSON Lines or of a JSON array."""
    is_array = next((line for line in file if line.strip()), "").lstrip().startswith("[")
    file.seek(0)
    for row, record in enumerate(_array(file) if is_array else _lines(file), 1):
        if not isinstance(record, dict):
            raise DataError(f'Row {row} is not a JSON object, such as {{"text": "...", "label": 1}}.')
        for column, value in record.items():
            if kind := _KINDS.get(type(value)):
                non_text.add(column, kind, row)
        try:
            "".join(value for value in record.values() if isinstance(value, str)).encode()
        except UnicodeEncodeError:
            raise DataError(f"Row {row} has half of a \\u surrogate pair. Mend or remove it.") from None
        yield record


def _array(file: TextIO) -> Iterator[Any]:
    try:
        yield from _decode(file.read())
    except json.JSONDecodeError as error:
        raise DataError(f"The JSON array is not valid at line {error.lineno}, character {error.colno}.") from None


def _lines(file: TextIO) -> Iterator[Any]:
    for number, line in enumerate(file, 1):
        try:
            yield _decode(line) if line.strip() else {}
        except json.JSONDecodeError:
            raise DataError(
                f"Line {number} is not a JSON object. The file must have one on each line, or be one array of them."
            ) from None


def parquet_frame(data: bytes, non_text: NonText) -> pd.DataFrame:
    return typed_frame(pd.read_parquet(pa.BufferReader(data), dtype_backend="pyarrow"), non_text)


def typed_frame(given: pd.DataFrame, non_text: NonText) -> pd.DataFrame:
    """A copy whose cells print as they should. An index with a name is a column."""
    frame = given.reset_index(drop=given.index.name in (None, *given.columns)).rename(columns=str)
    for place, (_, cells) in enumerate(frame.items()):
        frame.isetitem(place, _printable(cells, non_text))
    return frame


def _printable(cells: pd.Series, non_text: NonText) -> pd.Series:
    if (first := cells.first_valid_index()) is None:
        return cells
    if cells.dtype == object or isinstance(cells[first], UUID | bytes):  # an object column's cells may differ in type
        return pd.Series([_cell(value, cells.name, row, non_text) for row, value in enumerate(cells, 1)], dtype=object)
    _cell(cells[first], cells.name, first + 1, non_text)
    return cells.convert_dtypes() if cells.dtype == float else cells  # whole numbers stay whole beside a null


def _cell(value: object, column: str, row: int, non_text: NonText) -> object:
    """Some programs store their strings as bytes. Those that are UTF-8 are texts."""
    if kind := _KINDS.get(type(value)):
        non_text.add(column, kind, row)
        return str(value)
    try:
        encoded = value.encode() if isinstance(value, str) else value  # half of a surrogate pair fails here
        return encoded.decode() if isinstance(encoded, bytes) else value
    except UnicodeError:
        non_text.add(column, "bytes that are not UTF-8", row)
        return ascii(value)
