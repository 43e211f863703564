"""Settings from pyproject.toml with the command line over them. Quick: a mistake is found before any work."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_origin

from harness.errors import SettingsError
from harness.policy_file import read_policy
from harness.scoring.hardened.card import is_hardened, read_card
from harness.scoring.specs import architectures, is_url, public_name, same_model
from harness.section import kebab
from harness.settings import ModelSettings, Settings

T = TypeVar("T")

BASELINE_SUFFIX = " (baseline)"
_PREFIX = "limegate_"  # a repository's own options may have the same names
_OPTIONS = {name: field for name, field in Settings.model_fields.items() if field.description}
_REPEATABLE = {name for name, field in _OPTIONS.items() if get_origin(field.annotation) is tuple}


def add_options(add: Callable[..., object], only: Collection[str] = tuple(_OPTIONS)) -> None:
    """Declares the options through argparse's `add_argument` or pytest's `addoption`."""
    for name, field in _OPTIONS.items():
        if name not in only:
            continue
        how: dict[str, Any] = {"action": "append", "metavar": name.rpartition("_")[2].upper()}
        text = f"{field.description}"
        if field.annotation is bool:
            how = {"action": "store_true"}
        elif name in _REPEATABLE:
            text += " (repeatable)"
        elif field.default is not None:
            text += f" (default: {field.default})"
        add(f"--{kebab(name)}", dest=_PREFIX + name, default=None, help=text, **how)


def one_value(option: str, values: Sequence[T]) -> T:
    """argparse would keep the last, and drop the others without a word."""
    if len(set(values)) > 1:
        raise SettingsError(f"--{kebab(option)} takes one value, but was given {len(set(values))} different ones.")
    return values[0]


def _given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name in _OPTIONS if (value := arguments.get(_PREFIX + name)) is not None}
    single = [name for name, value in given.items() if name not in _REPEATABLE and isinstance(value, list)]
    return given | {name: one_value(name, given[name]) for name in single}


def as_typed(arguments: Mapping[str, Any], only: Collection[str]) -> Iterator[str]:
    """Some of the options that were given, for a command that should repeat them."""
    for name, value in _given(arguments).items():
        for one in (value if isinstance(value, list) else [value]) if name in only else ():
            yield from [f"--{kebab(name)}"] + ([] if one is True else [one])


@dataclass(frozen=True)
class Configuration:
    configured: Settings  # by the file alone
    settings: Settings  # with the command line
    notes: tuple[str, ...] = ()


def configure(arguments: Mapping[str, Any], start: Path) -> Configuration:
    """`arguments` is the parsed command line. The policy is in the nearest pyproject.toml that has one."""
    options, configured = _given(arguments), read_policy(start)
    asked = configured.overridden(options)
    # Beside its section's own name, a bare spec asks for the model without that section.
    described = {
        name: section
        for name in asked.all_models
        if (section := _section_about(name, configured)) and section not in (name, *asked.model)
    }
    own = {name: configured.models[section].model_copy(update={"spec": name}) for name, section in described.items()}
    configured = _with_hardened(configured.model_copy(update={"models": configured.models | own}), asked.all_models)
    before, after = (_with_own_sections(one, configured) for one in (configured, configured.overridden(options)))
    notes = (
        f"{public_name(name)} is held to the policy's section {public_name(section)}."
        for name, section in described.items()
    )
    return Configuration(_without_secrets(before), _without_secrets(after), tuple(notes))


def _section_about(name: str, settings: Settings) -> str | None:
    """The section of that name, or else the one whose `spec` is the same model."""
    if name in settings.models:
        return name
    found = [
        key
        for key, section in settings.models.items()
        # Trained in another way, one of the paper's models is another model.
        if same_model(name, section.spec or key)
        and not (name in architectures() and section.model_fields_set & {"training", "train_on"})
    ]
    if len(found) > 1:
        listed = " and ".join(map(public_name, found))
        raise SettingsError(f"The policy describes {public_name(name)} as {listed}. Name one of those in its place.")
    return found[0] if found else None


def _with_hardened(settings: Settings, names: tuple[str, ...]) -> Settings:
    """A hardened model is served as it was hardened, and held to the section of the model that it was made from."""
    models = dict(settings.models)
    for name in names:
        if is_hardened(spec := settings.for_model(name).spec or name):
            card = read_card(spec)
            served = {key: value for key, value in card.serving.items() if key != "clean"}  # a folder runs no code
            sections = (
                settings.models.get(one, ModelSettings()) for one in (_section_about(card.source, settings) or "", name)
            )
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


def _without_secrets(settings: Settings) -> Settings:
    names = {name: public_name(name) for name in settings.model}
    if len(set(names.values())) < len(names):
        raise SettingsError("Two URLs differ only in their query. Give each a name in [tool.limegate.models].")
    models = dict(settings.models)
    for url in filter(is_url, names):
        section = models.pop(url, None) or models.get(names[url], ModelSettings())
        models[names[url]] = section.model_copy(update={"spec": section.spec or url})
    return settings.model_copy(update={"model": tuple(names.values()), "models": models})
