"""Which rows a model is trained on here, and which the gate may therefore draw from."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import pandas as pd

from harness.data.dataset import Dataset
from harness.data.load import hardened_on, load_dataset
from harness.errors import SettingsError
from harness.scoring.hardened.card import is_hardened
from harness.scoring.specs import is_trained_here
from harness.settings import DEFAULT_DATASET, DataSettings, Settings


@lru_cache(maxsize=2)
def _loaded(name: str, how: DataSettings) -> Dataset:
    return load_dataset(name, how)


def _dataset(name: str, settings: Settings) -> Dataset:
    gated = name == (settings.dataset or DEFAULT_DATASET)
    keys = DataSettings.model_fields if gated else ("text_column", "label_column", "harmful_labels")
    return _loaded(name, DataSettings(**{key: getattr(settings, key) for key in keys}))


def _training_name(model: str, settings: Settings) -> str:
    return settings.for_model(model).train_on or settings.dataset or DEFAULT_DATASET


def training_data(model: str, settings: Settings) -> Dataset:
    name = _training_name(model, settings)
    if name == "hatecheck":
        raise SettingsError(f"hatecheck is a test suite. Name the data to train {model} on with --train-on.")
    return _dataset(name, settings)


def training_split(model: str, settings: Settings) -> tuple[Dataset, Dataset]:
    """The rows to harden a model on, and the rest."""
    _require_dataset(() if settings.for_model(model).train_on else (model,), settings)
    return training_data(model, settings).split()


def _require_dataset(models: tuple[str, ...], settings: Settings) -> None:
    if not settings.dataset and (foreign := [model for model in models if not is_trained_here(model, settings)]):
        raise SettingsError(f"{foreign[0]} needs --dataset: your own file, or starter, davidson, mhs or hatecheck.")


def trained_on(settings: Settings) -> dict[str, pd.Series]:
    """The families of the texts that any model of the run has learnt from here, by where they are."""
    found = {}
    for model in settings.all_models:
        spec = settings.for_model(model).spec or model
        if is_trained_here(model, settings):
            dataset = training_data(model, settings)
            found[f"the training split of {_training_name(model, settings)}"] = dataset.split()[0].families
        elif is_hardened(folder := str(Path(spec[3:]).expanduser().parent) if spec.startswith("hf:") else spec):
            found[f"what {folder} was hardened on"] = hardened_on(Path(folder))
    return found


def gate_data(settings: Settings) -> Dataset:
    """The rows that the gate may draw from: the same for all models, and none that one has learnt from here."""
    _require_dataset(settings.all_models, settings)
    name = settings.dataset or DEFAULT_DATASET
    rows = _dataset(name, settings)
    for source, families in trained_on(settings).items():
        if (seen := rows.families.isin(families)).any():
            own_split = source == f"the training split of {name}"  # expected, so it needs no note
            rows = rows.where(~seen) if own_split else rows.without(seen, source)
    others = {_training_name(model, settings) for model in settings.all_models if is_trained_here(model, settings)} - {
        name
    }
    notes = [f"In {other}: {note}" for other in sorted(others) for note in _dataset(other, settings).notes]
    return replace(rows, notes=(*rows.notes, *notes))
