"""Models that limegate trains itself, stored by dataset, settings and seed."""

import json
from pathlib import Path
from typing import Protocol

from harness.cache import digest, store
from harness.data.dataset import Dataset
from harness.errors import DataError
from harness.scoring.model import Model
from harness.scoring.specs import architectures
from harness.settings import Training

_CARD = "limegate.json"


class Architecture(Protocol):
    """What an entry point of the group `limegate.models` names."""

    def train(self, dataset: Dataset, training: Training, device: str, folder: Path) -> None:
        """Fit on every row of `dataset` and save into `folder`."""

    def load(self, folder: Path, device: str) -> Model:
        """A model with one output for each of the dataset's classes, in order."""


def architecture(name: str) -> Architecture:
    loaded: Architecture = architectures()[name].load()
    return loaded


def trained_model(name: str, dataset: Dataset, training: Training, device: str) -> Model:
    """The architecture trained on the dataset's training split, now or in an earlier run."""

    def train(folder: Path) -> None:
        rows, _ = dataset.split()
        if rows.rows.label.nunique() < len(dataset.classes):
            raise DataError(f"{dataset.name} has too few rows of some class to train {name} on.")
        architecture(name).train(rows, training, device, folder)
        harmful = [dataset.classes[index] for index in dataset.harmful_classes]
        card = {"format": 1, "architecture": name, "labels": dataset.classes, "harmful_labels": harmful}
        (folder / _CARD).write_text(json.dumps(card))

    key = digest(dataset.fingerprint, training.model_dump(exclude_defaults=True))
    folder, checksum = store("models").files(f"{name}-{key[:16]}", train)
    card = json.loads((folder / _CARD).read_text())
    model = architecture(name).load(folder, device)
    model.labels, model.harmful_labels = tuple(card["labels"]), tuple(card["harmful_labels"])
    model.identity = digest(name, checksum)  # as `hf:`, the same files would lack the preprocessing
    return model
