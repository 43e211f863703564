"""From a model's name to its adapter. Each adapter's libraries are imported only when it is asked for."""

from collections.abc import Mapping
from copy import copy
from pathlib import Path
from typing import Any

from harness.cache import digest, digest_files
from harness.errors import ModelError, SettingsError
from harness.scoring.hardened.pipeline import Pipeline
from harness.scoring.hub import checkpoint
from harness.scoring.imports import import_attribute
from harness.scoring.model import Model
from harness.scoring.python import PythonModel
from harness.scoring.rows import Rows
from harness.scoring.trained import architecture, architecture_digest, trained_model
from harness.settings import ModelSettings, Settings
from harness.settings.hardened_card import WEIGHTS, is_hardened, read_card
from harness.settings.specs import architectures, is_url, spec_of


def as_model(anything: Any) -> Model:
    return anything if isinstance(anything, Model) else PythonModel(anything)


def load_model(name: str, settings: Settings, rows: Rows | None = None, objects: Mapping[str, Model] = {}) -> Model:
    """`rows` has the data, for a model that is trained here. `objects` are those that a caller passed, by spec."""
    own = settings.for_model(name)
    if (given := objects.get(own.spec or name)) is not None:
        return _limited(given, own)
    spec = spec_of(name, settings)
    if spec in architectures():
        data = (rows or Rows(settings)).training_data(name)
        model = _limited(trained_model(spec, data, own.training, settings.device), own)
    elif is_hardened(spec):
        model = load_hardened(Path(spec), own, settings.device)
    else:
        model = _limited(_adapter(spec, own, settings.device), own)
    model.by_name = True
    return model


def load_hardened(folder: Path, own: ModelSettings, device: str) -> Pipeline:
    card, weights = read_card(folder), folder / WEIGHTS
    if (clean := card.serving.get("clean")) and not own.clean:  # never taken from the folder, since it runs code
        raise SettingsError(f"{folder} was hardened behind a cleaning function. Set its `clean` to {clean}.")
    try:
        if card.architecture == "hf":
            inner = _adapter(f"hf:{weights.resolve(strict=True)}", own, device)
        else:
            inner = architecture(card.architecture).load(weights, device)
            inner.identity = digest(digest_files(weights.iterdir()), architecture_digest(card.architecture))
        return Pipeline(_limited(inner, own), folder, card, own)
    except Exception as error:  # JSON, safetensors and torch share no narrower class
        raise ModelError(f"{folder} is not a whole hardened model: {error}") from error


def _limited(model: Model, own: ModelSettings) -> Model:
    """The model, cut to the `max-length` of its settings."""
    if own.max_length and not model.max_length:
        raise SettingsError("max-length counts tokens, and limegate does not see the tokens of this model.")
    if own.max_length and model.max_length:
        cut = copy(model)  # the original may be a user's own object
        cut.max_length = min(own.max_length, model.max_length)
        return cut
    return model


def _adapter(spec: str, own: ModelSettings, device: str) -> Model:
    kind, _, rest = spec.partition(":")
    if is_url(spec):
        from harness.scoring.http import HttpModel

        return HttpModel(spec, own)
    if kind == "py":
        return as_model(import_attribute(rest))
    if kind == "onnx":
        from harness.scoring.onnx import OnnxModel

        return OnnxModel(Path(rest).expanduser(), own, device)
    folder = checkpoint(rest)
    from harness.scoring.transformer import Transformer

    return Transformer(folder, device, None, own.multi_label, own.trust_remote_code, own.max_length)
