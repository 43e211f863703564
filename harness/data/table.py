"""A file of any format, or a DataFrame, as a table of strings. The index is the row number that a spreadsheet shows."""

import csv
import io
from collections.abc import Collection, Iterator
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, TextIO

import pandas as pd
from python_calamine import CalamineError

from harness.data.columns import NAMED_BY_OPTION, header_rank
from harness.data.contents import MAX_FILE_BYTES, UNKNOWN_ENCODING, as_text, ending, read_bytes
from harness.data.structured import NonText, json_records, parquet_frame, typed_frame
from harness.errors import DataError
from harness.labels import fold

DELIMITED = (".csv", ".tsv", ".txt")
_JSON = (".jsonl", ".ndjson", ".json")
_HEADER_WITHIN = 50  # rows


def which(rows: pd.Series) -> str:
    """Counts and names the rows that are true. Messages never quote a text."""
    numbers = rows.index[rows]
    shown = ", ".join(map(str, numbers[:5])) + (", ..." if len(numbers) > 5 else "")
    return f"1 row (row {shown})" if len(numbers) == 1 else f"{len(numbers):,} rows (rows {shown})"


def leave_out(table: pd.DataFrame, rows: pd.Series, why: str, notes: list[str]) -> pd.DataFrame:
    if not rows.any():
        return table
    notes.append(f"Left out {which(rows)}: {why}.")
    return table[~rows]


def read_table(
    source: Path | pd.DataFrame, chosen: Collection[str], sheet: str | None, notes: list[str]
) -> tuple[pd.DataFrame, NonText]:
    """`chosen` are the columns that options name, which help to find a file's header."""
    non_text = NonText()
    if isinstance(source, Path):
        table = _file(source, chosen, sheet, notes, non_text)
    else:
        table = _strings(typed_frame(source, non_text))
    table = leave_out(table, (table == "").all(axis=1), "empty", notes)
    if table.empty:
        raise DataError(f"The {'file' if isinstance(source, Path) else 'table'} has no rows of data.")
    return table, non_text


def _file(path: Path, chosen: Collection[str], sheet: str | None, notes: list[str], non_text: NonText) -> pd.DataFrame:
    suffix = ending(path)
    try:
        if suffix in DELIMITED:
            grid = _delimited(as_text(read_bytes(path), notes), chosen, notes)
            table = _below_header(grid, chosen, notes, ragged_ok=False)
        elif suffix == ".xlsx":
            table = _below_header(_sheet(read_bytes(path), chosen, sheet, notes), chosen, notes, ragged_ok=True)
        elif suffix in _JSON:
            table = _frame(json_records(as_text(read_bytes(path), notes), non_text))
        elif suffix == ".parquet":
            table = _strings(parquet_frame(read_bytes(path), non_text))
        else:
            raise DataError(
                "The name must end in .csv, .tsv, .json, .jsonl, .parquet or .xlsx, which .gz, .bz2 or .zst may follow."
            )
    except UnicodeDecodeError:
        raise DataError(UNKNOWN_ENCODING) from None
    except (OSError, ValueError, RecursionError, CalamineError) as error:
        endings = path.suffix.lower() if path.suffix.lower() == suffix else suffix + path.suffix.lower()
        cause = getattr(error, "strerror", None) or f"it is damaged, or not a {endings} file"
        raise DataError(f"The file cannot be read: {cause}.") from None
    return table


def _strings(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype("str").fillna("").set_axis(pd.RangeIndex(1, len(table) + 1))


def _frame(rows: Iterator[Any]) -> pd.DataFrame:
    # In batches, since Python's strings take several times the memory of Arrow's.
    batches = []
    while batch := list(islice(rows, 20_000)):
        cells = batch if isinstance(batch[0], dict) else dict(enumerate(zip_longest(*batch)))
        batches.append(pd.DataFrame(cells, index=range(len(batch)), dtype="str"))
    return _strings(pd.concat(batches) if batches else pd.DataFrame())


def _delimited(file: TextIO, chosen: Collection[str], notes: list[str]) -> pd.DataFrame:
    csv.field_size_limit(MAX_FILE_BYTES)  # the limit on a text has its own message
    top = [(line, mark) for line in islice(file, _HEADER_WITHIN) for mark in ",;\t|"] or [("", ",")]
    header, mark = max(top, key=lambda pair: header_rank(next(csv.reader(pair[:1], delimiter=pair[1])), chosen))

    def rows(**dialect: Any) -> Iterator[list[str]]:
        # pandas and Arrow let a stray quote swallow the rows after it. The standard library can be strict.
        file.seek(0)
        reader = csv.reader(file, delimiter=mark, strict=True, skipinitialspace=f"{mark} " in header, **dialect)
        done = 0
        try:
            for row in reader:
                done = reader.line_num
                yield row
        except csv.Error:
            raise DataError(
                f"A quote in the row that starts on line {done + 1} is not closed where its field ends. "
                'Put the whole text in quotes, and write each quote inside it twice ("").'
            ) from None

    try:
        return _frame(rows())
    except DataError:
        # Many programs write TSV without quoting. Then every line is a whole row.
        if mark != "\t" or any(len(row) != header.count(mark) + 1 for row in rows(quoting=csv.QUOTE_NONE) if row):
            raise
        notes.append("The file's quotes do not enclose its fields, so they were read as part of the texts.")
        return _frame(rows(quoting=csv.QUOTE_NONE))


def _sheet(data: bytes, chosen: Collection[str], sheet: str | None, notes: list[str]) -> pd.DataFrame:
    with pd.ExcelFile(io.BytesIO(data), engine="calamine") as book:
        names = [name for name in book.sheet_names if not sheet or fold(name) == fold(sheet)]
        options = {"header": None, "dtype": object, "na_filter": False}
        grids = {name: _strings(pd.read_excel(book, name, **options)) for name in names}
        if len(names) > 1:
            names = [name for name in names if max(_ranks(grids[name], chosen), default=(0,))[0]]
        if len(names) != 1:
            raise DataError(f"The workbook has the sheets {book.sheet_names}. Choose one with --sheet.")
    if sum(not grid.empty for grid in grids.values()) > 1:
        notes.append(f"Read the sheet {names[0]!r}: no other has a column of texts.")
    return grids[names[0]]


def _ranks(grid: pd.DataFrame, chosen: Collection[str]) -> list[tuple[int, bool]]:
    return [header_rank(row, chosen) for row in grid.head(_HEADER_WITHIN).to_numpy()]


def _below_header(grid: pd.DataFrame, chosen: Collection[str], notes: list[str], *, ragged_ok: bool) -> pd.DataFrame:
    if grid.empty:
        return grid
    ranks = _ranks(grid, chosen)
    at = ranks.index(max(ranks)) + 1
    if ranks[at - 1][0] < NAMED_BY_OPTION:
        # Data such as "comment,hello,toxic" looks like a header too. A row above it that is as full is no title.
        filled = (grid.head(at) != "").sum(axis=1)
        at = min(filled.index[filled >= max(3, filled[at])], default=at)
    header = grid.loc[at]
    names = header.str.strip()[lambda cells: cells != ""]
    table = leave_out(grid, grid.index.to_series() < at, "above the header", notes).drop(index=at)
    if not ranks[at - 1][0] and _is_data(names, table[(table != header).any(axis=1)]):
        raise DataError(
            f"The file seems to have no header, because row {at} looks like data. Add a first row that names the "
            f"columns, such as text and label. If row {at} is the header, name its column of texts with --text-column."
        )
    extra = (table.loc[:, names.index.max() + 1 :] != "").any(axis=1) if len(names) else pd.Series(False)
    if extra.any() and not ragged_ok:
        raise DataError(f"There are more fields than headers in {which(extra)}. Quote texts that hold the separator.")
    table = leave_out(table, (table == header).all(axis=1), "the header again", notes)
    return table[names.index].set_axis(list(names), axis=1)


def _is_data(row: pd.Series, below: pd.DataFrame) -> bool:
    """Whether a row has what a header seldom has: a number, a sentence, or a value that recurs in its column."""
    number_or_sentence = row.str.contains(r"^[-+.,%\d]+$|(?:\S+\s+){3}").any()
    return bool(number_or_sentence or below[row.index].eq(row).any(axis=None))
