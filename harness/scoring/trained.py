"""Models that limegate trains itself, stored by dataset, settings, seed and code."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from harness.cache import digest, digest_files, source_digest, store
from harness.data.dataset import Dataset
from harness.errors import DataError
from harness.scoring.model import Model
from harness.settings import Training
from harness.settings.specs import architectures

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


def architecture_digest(name: str) -> str:
    """A hash of the code that trains and runs it: its module, the others of its package, and our training loops."""
    module = find_spec(architectures()[name].module)
    assert module and module.origin
    own = Path(module.origin).parent.glob("*.py") if module.parent else [Path(module.origin)]
    return digest(digest_files(own), source_digest("harness.training"))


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

    models, code = store("models"), architecture_digest(name)
    inputs = dataset.fingerprint, training.model_dump(exclude_defaults=True)
    key = f"{name}-{digest(inputs, code)[:16]}"
    models.rename(f"{name}-{digest(*inputs)[:16]}", key)  # the migration of a folder that 0.1.0 stored
    folder, checksum = models.files(key, train)
    card = json.loads((folder / _CARD).read_text())
    model = architecture(name).load(folder, device)
    model.labels, model.harmful_labels = tuple(card["labels"]), tuple(card["harmful_labels"])
    model.identity = digest(name, checksum, code)  # as `hf:`, the same files would lack the preprocessing
    return model
