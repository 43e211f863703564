"""What a hardened model's folder says of itself. Reading it needs no heavy import."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from harness.errors import SettingsError

FILE = "hardened.json"
WEIGHTS = "model"  # a folder of its own, so that `hf:` cannot load the weights without their normaliser by mistake


class Card(BaseModel):
    format: Literal[1] = 1
    architecture: str  # `hf`, or one that limegate trains
    source: str  # the name of the model that was hardened
    origin: str | None  # and its identity
    labels: tuple[str, ...]
    harmful_labels: tuple[str, ...]
    serving: dict[str, Any]  # the settings that it had, where they were not the defaults
    recipes: tuple[str, ...]


def is_hardened(spec: str) -> bool:
    return ":" not in spec[2:] and Path(spec, FILE).is_file()


def read_card(folder: str | Path) -> Card:
    try:
        return Card.model_validate_json(Path(folder, FILE).read_bytes())
    except ValidationError:
        raise SettingsError(f"{Path(folder, FILE)} is damaged, or from a later release of limegate.") from None
