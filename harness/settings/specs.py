"""What --model accepts. Telling that needs no heavy import."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from harness.errors import SettingsError
from harness.settings import Settings
from harness.settings.endpoint import public_url
from harness.settings.hardened_card import is_hardened

_PREFIXES = ("py:", "hf:", "onnx:")
OBJECT = "object:"  # starts the spec of a model that was passed to a function, and so has nothing to load


@cache
def architectures() -> dict[str, EntryPoint]:
    """The models that limegate can train. Any package can add to this entry-point group."""
    return {point.name: point for point in entry_points(group="limegate.models")}


def is_url(spec: str) -> bool:
    return spec.lower().startswith(("http://", "https://"))


def public_name(name: str) -> str:
    """A URL may hold a token, so its model goes by the URL's public part."""
    return public_url(name) if is_url(name) else name


def same_model(spec: str, other: str) -> bool:
    """Whether two specs differ at most in how they write a path, or in a URL's secrets."""

    def plain(spec: str) -> tuple[str, object]:
        if is_url(spec):
            return "url", public_url(spec).rstrip("/").lower()
        prefix = next(filter(spec.startswith, _PREFIXES), "")
        return prefix, Path(spec.removeprefix(prefix)).expanduser().resolve()

    return plain(spec) == plain(other)


def spec_of(name: str, settings: Settings) -> str:
    """How to load the model of this name."""
    spec = settings.for_model(name).spec or name
    if spec in architectures() or spec.startswith(_PREFIXES) or is_url(spec) or is_hardened(spec):
        return spec
    known = ", ".join(sorted({*architectures(), *(key for key, model in settings.models.items() if model.spec)}))
    raise SettingsError(
        f"Unknown model {public_name(name)!r}. The models are: {known}; "
        "or py:module:attribute, hf:ID-OR-FOLDER, onnx:PATH, a URL or a hardened model's folder."
    )


def is_trained_here(name: str, settings: Settings) -> bool:
    return settings.for_model(name).spec in architectures()
