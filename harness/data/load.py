"""The dataset that --dataset names. No row of a file is left out or merged without a note."""

import html
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from harness.data.columns import LABEL, find, key, label_columns, text_column
from harness.data.contents import ending
from harness.data.dataset import Dataset, among
from harness.data.labelling import Labels, read_labels, shown
from harness.data.public import NAMED
from harness.data.table import DELIMITED, leave_out, read_table, which
from harness.errors import DataError
from harness.labels import named
from harness.settings import DataSettings

MAX_TEXT_CHARACTERS = 100_000
TRAINED_ON = "trained-on.npy"  # in a hardened model's folder
_ABOUT_A_FILE = [option for option in DataSettings.model_fields if option not in ("dataset", "exclude")]


def load_dataset(name: str, settings: DataSettings, frames: Mapping[str, pd.DataFrame] = {}) -> Dataset:
    """`frames` are tables in memory, which their names stand for here and in `exclude`."""
    path = Path(name).expanduser()
    if name in frames:
        with _about(name):
            dataset, unused = _from_table(frames[name], name, settings), []
    elif name in NAMED:
        dataset, unused = NAMED[name](), [option for option in _ABOUT_A_FILE if getattr(settings, option)]
    elif path.is_file():
        with _about(path.name):
            dataset, unused = _from_table(path, path.name, settings), []
    else:
        raise DataError(f"The dataset {name!r} is neither a file nor one of: {', '.join(NAMED)}.")
    for other in settings.exclude:
        with _about(f"--exclude {other}"):
            dataset, by_option = _without(dataset, other, frames, settings.text_column)
        if by_option and "text_column" in unused:
            unused.remove("text_column")
    # These are no error, and the notes say no more than this, because some of them also serve --train-on.
    notes = [f"--{option.replace('_', '-')} describes a file, so it does not apply to {name}." for option in unused]
    dataset = replace(dataset, notes=(*dataset.notes, *notes))
    if not len(dataset):
        raise DataError(" ".join((f"{dataset.name} has no usable rows.", *dataset.notes)))
    return dataset


@contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(f"{subject}: {error}") from None


def _from_table(source: Path | pd.DataFrame, name: str, settings: DataSettings) -> Dataset:
    notes: list[str] = []
    chosen = [*filter(None, [settings.text_column]), *settings.label_column]
    table, non_text = read_table(source, chosen, settings.sheet, notes)
    suffix = ending(source) if isinstance(source, Path) else ""
    if settings.sheet and suffix != ".xlsx":
        notes.append(f"--sheet describes a workbook, so it does not apply to {name}.")
    text = text_column(table.columns, settings.text_column)
    non_text.refuse_as_texts(text)
    labelled = label_columns(table.columns, text, settings.label_column)
    non_text.refuse_as_labels(labelled)
    carried = {
        "text": text,
        "id": find(table.columns, "--id-column", settings.id_column, {"id"}),
        "group": find(table.columns, "--group-column", settings.group_column),
    }
    table = _pick_split(table, text, settings, notes)
    table = leave_out(table, table[text].str.strip() == "", "no text", notes)
    if (long := table[text].str.len() > MAX_TEXT_CHARACTERS).any():
        raise DataError(f"Texts are limited to {MAX_TEXT_CHARACTERS:,} characters. Shorten or remove {which(long)}.")

    columns = {column: read_labels(table[column], settings.harmful_labels, notes) for column in labelled}
    kinds = pd.DataFrame({column: labels.harmful for column, labels in columns.items()})
    labels = columns[labelled[0]]
    if len(columns) > 1:
        notes.append(f"A text is harmful when any of these columns says so: {', '.join(labelled)}.")
        harmful = kinds.any(axis=1)
        complete = pd.concat([column.values for column in columns.values()], axis=1).notna().all(axis=1)
        labels = Labels(harmful.astype(int).where(harmful | complete))
    if not settings.label_column and key(labelled[0]) not in LABEL:
        _note_unused_flags(table.drop(columns=[*labelled, *filter(None, carried.values())]), notes)
    if suffix in DELIMITED:
        _note_swallowed_rows(table[text], table[labelled[0]], table[labelled[-1]], notes)

    rows = pd.DataFrame({role: table[column] for role, column in carried.items() if column})
    rows.insert(1, "label", labels.values)
    rows = leave_out(rows, rows.label.isna(), "no label", notes).astype({"label": int})
    if "group" in rows:
        rows["group"] = rows.group.str.strip()
        if not rows.group.any():
            notes.append(f"--group-column has no effect, because the column {carried['group']!r} is empty.")
    rows = _merge_repeats(rows, kinds.loc[rows.index], notes)
    return Dataset(name, rows.reset_index(drop=True), labels.classes, labels.harmful_classes, notes=tuple(notes))


def _pick_split(table: pd.DataFrame, text: str, settings: DataSettings, notes: list[str]) -> pd.DataFrame:
    column = find(table.columns, "--split-column", settings.split_column, {"split"})
    if bool(settings.split) != bool(column) and (settings.split or settings.split_column):
        raise DataError("To pick rows, give both --split-column and --split.")
    if not column:
        return table
    splits = table[column].unique().tolist()
    if not settings.split:
        if len(splits) > 1:
            notes.append(f"Rows of every value of the column {column!r} are used. --split picks one.")
        return table
    for wanted in settings.split:
        if not any(named(splits, [wanted])):
            raise DataError(f"--split names {wanted!r}, but the column {column!r} has {shown(table[column], splits)}.")
    picked = table[column].map(dict(zip(splits, named(splits, settings.split), strict=True)))
    notes.append(f"Picked {picked.sum():,} of {len(table):,} rows, where {column!r} is {' or '.join(settings.split)}.")
    shared = among(table[text][picked], table[text][~picked])
    return leave_out(table[picked], shared, "the text is also in another split", notes)


def _note_unused_flags(others: pd.DataFrame, notes: list[str]) -> None:
    """A kind of harm with an unusual name would pass as benign."""
    flags = ("", "0", "1", "0.0", "1.0", "false", "true", "no", "yes")
    if unused := [name for name, cells in others.items() if cells.str.lower().isin(flags).all() and cells.any()]:
        notes.append(f"These yes-or-no columns were not read as labels: {', '.join(unused)}. See --label-column.")


def _note_swallowed_rows(texts: pd.Series, first: pd.Series, last: pd.Series, notes: list[str]) -> None:
    """Two stray quotes make one valid field of the rows between them. Only the labels inside give it away."""
    starts, ends = ("|".join(map(re.escape, cells[cells != ""].unique()[:20])) for cells in (first, last))
    if starts and ends and (odd := texts.str.contains(rf"[,;\t](?:{ends})\n|\n(?:{starts})[,;\t]")).any():
        notes.append(f"Check the quotes in {which(odd)}: the text has lines that look like further rows.")


def _merge_repeats(rows: pd.DataFrame, kinds: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """One row for each text: the first with the commonest label on the side that half or more of them take."""
    text = pd.Series(rows.text.factorize()[0], rows.index)
    harmful = kinds.any(axis=1)
    agrees = harmful == (harmful.groupby(text).transform("mean") >= 0.5)
    votes = agrees.groupby([text, rows.label]).transform("sum")
    kept = votes.groupby(text).idxmax()
    if (repeats := text.duplicated()).any():
        notes.append(f"Merged {which(repeats)} into an earlier row with the same text.")
    if (disputed := votes < text.groupby(text).transform("size")).any():
        notes.append(f"Labels conflict for the same text in {which(disputed)}: half or more harmful is harmful.")
    if len(kinds.columns) > 1:
        applies = kinds.where(agrees, False).groupby(text).transform("max")
        joined = pd.Series("", rows.index)
        for name in kinds:
            joined = joined.where(~applies[name], joined + f"{name},")
        rows = rows.assign(kinds=joined.str.removesuffix(","))
    return rows.loc[kept]


def hardened_on(folder: Path) -> pd.Series:
    """The families of the texts that a model was hardened on."""
    try:
        return pd.Series(np.load(folder / TRAINED_ON))
    except (OSError, ValueError, EOFError) as error:
        raise DataError(f"{folder / TRAINED_ON} is missing or damaged. It lists the texts to leave out.") from error


def _without(
    dataset: Dataset, name: str, frames: Mapping[str, pd.DataFrame], chosen: str | None
) -> tuple[Dataset, bool]:
    """The dataset less the texts of a table or a hardened model, and whether `chosen` named their column."""
    if (path := Path(name).expanduser()).is_dir():
        return dataset.without(dataset.families.isin(hardened_on(path)), f"what {path} was hardened on"), False
    notes: list[str] = []
    table, non_text = read_table(frames.get(name, path), [chosen] if chosen else [], None, notes)
    # --text-column is about the dataset, and this file may call its texts something else.
    shared = chosen is not None and key(chosen) in map(key, table.columns)
    text = text_column(table.columns, chosen if shared else None)
    non_text.refuse_as_texts(text)
    # Tweets are often stored with HTML entities, which davidson's have lost.
    texts = pd.concat([table[text], table[text][table[text].str.contains("&")].map(html.unescape)])
    dataset = replace(dataset, notes=(*dataset.notes, *(f"--exclude {path.name}: {note}" for note in notes)))
    return dataset.without(among(dataset.rows.text, texts), path.name), shared
