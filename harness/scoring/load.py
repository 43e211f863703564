"""From a model's name to its adapter. Each adapter's libraries are imported only when it is asked for."""

from pathlib import Path
from typing import Any

from harness.data.choice import training_data
from harness.errors import ModelError, SettingsError
from harness.scoring.hub import checkpoint
from harness.scoring.imports import import_attribute
from harness.scoring.model import Model
from harness.scoring.python import PythonModel
from harness.scoring.specs import is_url, spec_of
from harness.scoring.trained import trained_model
from harness.settings import Settings


def as_model(anything: Any) -> Model:
    return anything if isinstance(anything, Model) else PythonModel(anything)


def load_model(name: str, settings: Settings) -> Model:
    own = settings.for_model(name)
    model = _adapter(name, settings)
    model.by_name = True
    if own.max_length and not model.max_length:
        raise SettingsError(f"max-length counts tokens, and limegate does not see the tokens of {name}.")
    if own.max_length and model.max_length:
        model.max_length = min(own.max_length, model.max_length)
    return model


def _adapter(name: str, settings: Settings) -> Model:
    spec, own = spec_of(name, settings), settings.for_model(name)
    kind, _, rest = spec.partition(":")
    if is_url(spec):
        from harness.scoring.http import HttpModel

        return HttpModel(spec, own)
    if kind == "py":
        return as_model(import_attribute(rest))
    if kind == "onnx":
        from harness.scoring.onnx import OnnxModel

        return OnnxModel(Path(rest).expanduser(), own, settings.device)
    if kind == "hf":
        folder = checkpoint(rest)
        from harness.scoring.transformer import Transformer

        try:
            return Transformer(folder, settings.device, None, own.multi_label, own.trust_remote_code)
        except (OSError, ValueError, TypeError) as error:
            remote = "trust_remote_code" in str(error)
            cause = "It brings its own code. Read that, then add --trust-remote-code." if remote else error
            raise ModelError(f"Cannot load {spec} as a text classifier with a tokenizer. {cause}") from error
    return trained_model(spec, training_data(name, settings), own.training, settings.device)
