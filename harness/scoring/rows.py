"""Which rows a model is trained on here, and which the gate may therefore draw from."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from harness.data.dataset import Dataset
from harness.data.load import hardened_on, load_dataset
from harness.errors import SettingsError
from harness.settings import DEFAULT_DATASET, DataSettings, Settings
from harness.settings.hardened_card import is_hardened
from harness.settings.specs import is_trained_here


class Rows:
    """The datasets of one run. Each is read once."""

    def __init__(self, settings: Settings, frames: Mapping[str, pd.DataFrame] = {}) -> None:
        self._settings, self._frames = settings, frames
        self._gated = settings.dataset or DEFAULT_DATASET
        self._loaded: dict[str, Dataset] = {}

    def _dataset(self, name: str) -> Dataset:
        if name not in self._loaded:
            keys = (
                DataSettings.model_fields if name == self._gated else ("text_column", "label_column", "harmful_labels")
            )
            how = DataSettings(**{key: getattr(self._settings, key) for key in keys})
            self._loaded[name] = load_dataset(name, how, self._frames)
        return self._loaded[name]

    def _training_name(self, model: str) -> str:
        return self._settings.for_model(model).train_on or self._gated

    def _require_dataset(self, *models: str) -> None:
        foreign = [model for model in models if not is_trained_here(model, self._settings)]
        if foreign and not self._settings.dataset:
            raise SettingsError(f"{foreign[0]} needs --dataset: your own file, or starter, davidson, mhs or hatecheck.")

    def training_data(self, model: str) -> Dataset:
        if (name := self._training_name(model)) == "hatecheck":
            raise SettingsError(f"hatecheck is a test suite. Name the data to train {model} on with --train-on.")
        return self._dataset(name)

    def training_split(self, model: str) -> tuple[Dataset, Dataset]:
        """The rows to harden a model on, and the rest."""
        if not self._settings.for_model(model).train_on:
            self._require_dataset(model)
        return self.training_data(model).split()

    def trained_on(self) -> dict[str, pd.Series]:
        """The families of the texts that any model of the run has learnt from here, by where they are."""
        found = {}
        for model in self._settings.all_models:
            spec = self._settings.for_model(model).spec or model
            if is_trained_here(model, self._settings):
                training, _ = self.training_data(model).split()
                found[f"the training split of {self._training_name(model)}"] = training.families
            elif is_hardened(folder := str(Path(spec[3:]).expanduser().parent) if spec.startswith("hf:") else spec):
                found[f"what {folder} was hardened on"] = hardened_on(Path(folder))
        return found

    def for_the_gate(self) -> Dataset:
        """The rows that the gate may draw from: the same for all models, and none that one has learnt from here."""
        models = self._settings.all_models
        self._require_dataset(*models)
        rows = self._dataset(self._gated)
        for source, families in self.trained_on().items():
            if (seen := rows.families.isin(families)).any():
                own_split = source == f"the training split of {self._gated}"  # expected, so it needs no note
                rows = rows.where(~seen) if own_split else rows.without(seen, source)
        others = {self._training_name(model) for model in models if is_trained_here(model, self._settings)}
        notes = [f"In {name}: {note}" for name in sorted(others - {self._gated}) for note in self._dataset(name).notes]
        return replace(rows, notes=(*rows.notes, *notes))
