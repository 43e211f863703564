"""Tables 1 and 2, ours beside the paper's. Each figure is a mean over the training seeds."""

from functools import cached_property

import numpy as np
import pandas as pd

from benchmarks.paper.runs import SEEDS, evaluations
from benchmarks.workbench import header, row
from harness.data import public
from harness.data.dataset import Dataset
from harness.gate.findings import Unedited

# Accuracy, precision, recall, F1 and AUC, as the paper prints them.
TABLE_1 = {
    "bert": "0.91, 0.91, 0.91, 0.91, 0.94",
    "rf": "0.88, 0.87, 0.88, 0.87, 0.88",
    "cnn": "0.88, 0.86, 0.88, 0.87, 0.91",
    "lstm": "0.87, 0.85, 0.87, 0.86, 0.88",
}
TABLE_2 = {
    "bert": "0.97, 0.97, 0.97, 0.97, 0.99",
    "rf": "0.95, 0.95, 0.95, 0.95, 0.98",
    "cnn": "0.96, 0.96, 0.96, 0.96, 0.98",
    "lstm": "0.96, 0.96, 0.96, 0.96, 0.99",
}
_SUMMARY = ("Paper: A, P, R, F1, AUC", "Accuracy", "Weighted P, R, F1, AUC", "Macro P, R, F1, AUC")


class ByRow(Dataset):
    """Split as if each annotator's row were another comment."""

    @cached_property
    def families(self) -> pd.Series:
        return pd.util.hash_pandas_object(self.rows, index=True)


def _cleans(name: str, dataset: Dataset, balance: bool = False) -> list[Unedited]:
    return [evaluation.unedited() for evaluation in evaluations(name, dataset, balance)]


def _by_class(cleans: list[Unedited]) -> np.ndarray:
    return np.mean([[(c.precision or 0, c.recall, c.f1, c.auc) for c in clean.classes] for clean in cleans], axis=0)


def _listed(figures: np.ndarray) -> str:
    return ", ".join(f"{figure:.2f}" for figure in figures)


def _accuracy(cleans: list[Unedited]) -> str:
    found = [clean.class_accuracy or clean.accuracy.value for clean in cleans]
    return f"{np.mean(found):.3f}" + (f" ({min(found):.3f}–{max(found):.3f})" if found[1:] else "")


def _summary(cleans: list[Unedited], dataset: Dataset) -> tuple[str, ...]:
    table, sizes = _by_class(cleans), np.bincount(dataset.split()[1].rows.label)
    return _accuracy(cleans), _listed(np.average(table, axis=0, weights=sizes)), _listed(table.mean(axis=0))


def tweets() -> dict[str, Unedited]:
    """Returns the first seed's findings."""
    dataset = public.davidson()
    plain, balanced = ({name: _cleans(name, dataset, balance) for name in SEEDS} for balance in (False, True))
    header("Model", *_SUMMARY)
    for name, cleans in plain.items():
        row(f"`{name}`", TABLE_1[name], *_summary(cleans, dataset))
    header("Model", "Training", "Accuracy", *(f"{name}: P, R, F1, AUC" for name in dataset.classes))
    for name in SEEDS:
        for training, cleans in (("plain", plain[name]), ("balanced", balanced[name])):
            row(f"`{name}`", training, _accuracy(cleans), *map(_listed, _by_class(cleans)))
    return {name: cleans[0] for name, cleans in plain.items()}


def comments() -> None:
    path = public.local_copy(public.MHS.path) or public.local_copy("mhs/sample_rows.parquet") or public.MHS.fetch()
    rows = public.mhs_rows(path)
    splits = {"comment": Dataset("mhs", rows.drop_duplicates("text")), "row": ByRow("mhs by row", rows)}
    training, test = splits["row"].split()
    print(f"\n{path.name}: {len(rows):,} rows, {len(splits['comment']):,} comments.", end=" ")
    print(f"Split by row, {test.rows.text.isin(training.rows.text).mean():.0%} of the test rows were trained on.")
    found = {(name, by): _cleans(name, dataset) for name in SEEDS for by, dataset in splits.items()}
    header("Model", "Split by", *_SUMMARY, "Hate: P, R, F1, AUC")
    for (name, by), cleans in found.items():
        row(f"`{name}`", by, TABLE_2[name], *_summary(cleans, splits[by]), _listed(_by_class(cleans)[1]))
