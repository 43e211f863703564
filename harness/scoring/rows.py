"""Which rows a model is trained on here, and which the gate may therefore draw from."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from harness.data.dataset import Dataset
from harness.data.load import load_dataset
from harness.errors import DataError, SettingsError
from harness.scoring.hardened.card import TRAINED_ON, is_hardened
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


def gate_data(settings: Settings) -> Dataset:
    """The rows that the gate may draw from: the same for all models, and none that one was trained on here."""
    _require_dataset(settings.all_models, settings)
    dataset = _dataset(settings.dataset or DEFAULT_DATASET, settings)
    trained_on = [training_data(model, settings) for model in settings.all_models if is_trained_here(model, settings)]
    rows = dataset.split()[1] if any(other is dataset for other in trained_on) else dataset
    for other in {other.fingerprint: other for other in trained_on if other is not dataset}.values():
        rows = rows.without(rows.families.isin(other.split()[0].families), f"the training split of {other.name}")
    for spec in filter(is_hardened, (settings.for_model(model).spec or "" for model in settings.all_models)):
        try:
            seen = rows.families.isin(np.load(Path(spec, TRAINED_ON)))
        except (OSError, ValueError, EOFError) as error:
            raise DataError(f"{Path(spec, TRAINED_ON)} is missing or damaged. It lists texts to leave out.") from error
        rows = rows.without(seen, f"what {spec} was hardened on") if seen.any() else rows
    return rows
