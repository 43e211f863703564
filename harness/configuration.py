"""Settings from pyproject.toml with the command line over them. Quick: a mistake is found before any work."""

import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_origin

from harness.errors import SettingsError
from harness.scoring.hardened.card import is_hardened, read_card
from harness.scoring.specs import is_url, public_name
from harness.section import kebab
from harness.settings import ModelSettings, Settings

BASELINE_SUFFIX = " (baseline)"
_PREFIX = "limegate_"  # a repository's own options may have the same names
_OPTIONS = {name: field for name, field in Settings.model_fields.items() if field.description}


def add_options(add: Callable[..., object], only: Collection[str] = tuple(_OPTIONS)) -> None:
    """Declares the options through argparse's `add_argument` or pytest's `addoption`."""
    for name, field in _OPTIONS.items():
        if name not in only:
            continue
        how: dict[str, Any] = {"metavar": name.rpartition("_")[2].upper()}
        text = f"{field.description}"
        if field.annotation is bool:
            how = {"action": "store_true"}
        elif get_origin(field.annotation) is tuple:
            how["action"], text = "append", f"{text} (repeatable)"
        elif field.default is not None:
            text += f" (default: {field.default})"
        add(f"--{kebab(name)}", dest=_PREFIX + name, default=None, help=text, **how)


def _given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name in _OPTIONS if (value := arguments.get(_PREFIX + name)) is not None}


def as_typed(arguments: Mapping[str, Any], only: Collection[str]) -> Iterator[str]:
    """Some of the options that were given, for a command that should repeat them."""
    for name, value in _given(arguments).items():
        for one in (value if isinstance(value, list) else [value]) if name in only else ():
            yield from [f"--{kebab(name)}"] + ([] if one is True else [one])


@dataclass(frozen=True)
class Configuration:
    configured: Settings  # by the file alone
    settings: Settings  # with the command line


def configure(arguments: Mapping[str, Any], start: Path) -> Configuration:
    """`arguments` is the parsed command line. The policy is in the nearest pyproject.toml that has one."""
    options, configured = _given(arguments), _from_file(start)
    configured = _with_hardened(configured, configured.overridden(options).all_models)
    asked = configured.overridden(options)
    before, after = (_with_own_sections(settings, configured) for settings in (configured, asked))
    return Configuration(_without_secrets(before), _without_secrets(after))


def _with_hardened(settings: Settings, names: tuple[str, ...]) -> Settings:
    """A hardened model is served as it was hardened, and held to the section of the model that it was made from."""
    models = dict(settings.models)
    for name in names:
        if is_hardened(spec := settings.for_model(name).spec or name):
            card = read_card(spec)
            served = {key: value for key, value in card.serving.items() if key != "clean"}  # a folder runs no code
            sections = (settings.models.get(one, ModelSettings()) for one in (card.source, name))
            inherited, own = (section.model_dump(exclude_unset=True) for section in sections)
            models[name] = ModelSettings.parse(served | inherited | own | {"spec": spec}, spec)
    return settings.model_copy(update={"models": models})


def _with_own_sections(settings: Settings, configured: Settings) -> Settings:
    """The command line says how the candidate is served. The baseline and the judge go by the file alone."""
    models, label = dict(settings.models), None
    if settings.judge in configured.models and settings.judge not in settings.model:
        models[settings.judge] = configured.models[settings.judge]
    if name := settings.baseline:
        label = public_name(name) + BASELINE_SUFFIX
        trusted = settings.for_model(name).trust_remote_code
        models[label] = configured.for_model(name).model_copy(update={"trust_remote_code": trusted})
    return settings.model_copy(update={"models": models} | ({"baseline": label} if label else {}))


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
    names = {name: public_name(name) for name in settings.model}
    if len(set(names.values())) < len(names):
        raise SettingsError("Two URLs differ only in their query. Give each a name in [tool.limegate.models].")
    models = dict(settings.models)
    for url in filter(is_url, names):
        section = models.pop(url, None) or models.get(names[url], ModelSettings())
        models[names[url]] = section.model_copy(update={"spec": section.spec or url})
    return settings.model_copy(update={"model": tuple(names.values()), "models": models})
