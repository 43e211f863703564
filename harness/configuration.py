"""Settings from pyproject.toml with the command line over them. Quick: a mistake is found before any work."""

import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_origin

from harness.errors import SettingsError
from harness.scoring.endpoint import public_url
from harness.scoring.specs import is_url
from harness.section import kebab
from harness.settings import ModelSettings, Settings

_PREFIX = "limegate_"  # a repository's own options may have the same names
_OPTIONS = {name: field for name, field in Settings.model_fields.items() if field.description}


def add_options(add: Callable[..., object], only: Collection[str] = tuple(_OPTIONS)) -> None:
    """Declares the options through argparse's `add_argument` or pytest's `addoption`."""
    for name in only:
        field = _OPTIONS[name]
        how: dict[str, Any] = {"metavar": name.rpartition("_")[2].upper()}
        text = f"{field.description}"
        if field.annotation is bool:
            how = {"action": "store_true"}
        elif get_origin(field.annotation) is tuple:
            how["action"], text = "append", f"{text} (repeatable)"
        elif field.default is not None:
            text += f" (default: {field.default})"
        add(f"--{kebab(name)}", dest=_PREFIX + name, default=None, help=text, **how)


@dataclass(frozen=True)
class Configuration:
    configured: Settings  # by the file alone
    settings: Settings  # with the command line


def configure(arguments: Mapping[str, Any], start: Path) -> Configuration:
    """`arguments` is the parsed command line. The policy is in the nearest pyproject.toml that has one."""
    options = {name: value for name in _OPTIONS if (value := arguments.get(_PREFIX + name)) is not None}
    configured = _from_file(start)
    settings = _with_baseline(configured.overridden(options), configured)
    return Configuration(_without_secrets(_with_baseline(configured, configured)), _without_secrets(settings))


def _with_baseline(settings: Settings, configured: Settings) -> Settings:
    """The baseline gets a section of its own: the command line says how the candidate is served, not it."""
    if not (name := settings.baseline):
        return settings
    served = configured.for_model(name).model_dump(
        include={"decision_threshold", "max_length", "clean", "model_version"}
    )
    section = settings.for_model(name).model_copy(update=served)
    label = f"{public_url(name) if is_url(name) else name} (baseline)"
    return settings.model_copy(update={"baseline": label, "models": settings.models | {label: section}})


def _from_file(start: Path) -> Settings:
    for folder in (start, *start.parents):
        if not (path := folder / "pyproject.toml").is_file():
            continue
        try:
            table = tomllib.loads(path.read_text("utf-8-sig")).get("tool", {}).get("limegate")
        except ValueError as error:
            raise SettingsError(f"{path} is not valid TOML: {error}") from None
        if table is not None:
            return Settings.parse(table, "[tool.limegate]")
    return Settings()


def _without_secrets(settings: Settings) -> Settings:
    """A URL may hold a token, so its model goes by the URL's public part."""
    urls = {name: public_url(name) for name in settings.model if is_url(name)}
    if len(set(urls.values())) < len(urls):
        raise SettingsError("Two URLs differ only in their query. Give each a name in [tool.limegate.models].")
    sections = {public: ModelSettings(spec=url) for url, public in urls.items()}
    names = tuple(urls.get(name, name) for name in settings.model)
    return settings.model_copy(update={"model": names, "models": settings.models | sections})
