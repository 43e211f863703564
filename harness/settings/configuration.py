"""Settings from pyproject.toml with the options over them. Quick: a mistake is found before any work."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.errors import SettingsError
from harness.settings import ModelSettings, Settings
from harness.settings.hardened_card import is_hardened, read_card
from harness.settings.policy_file import read_policy
from harness.settings.specs import OBJECT, architectures, is_url, public_name, same_model, spec_of

BASELINE_SUFFIX = " (baseline)"


@dataclass(frozen=True)
class Configuration:
    configured: Settings  # by the file alone
    settings: Settings  # with the options
    notes: tuple[str, ...] = ()


def configure(options: dict[str, Any], start: Path) -> Configuration:
    """The policy is in the nearest pyproject.toml that has one, from `start` upward."""
    configured = read_policy(start)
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


def check_names(configuration: Configuration) -> None:
    """Refuses an unknown model, and a section whose thresholds a slip in its name would leave unused."""
    configured, settings = configuration.configured, configuration.settings
    if not settings.model:
        raise SettingsError(f"Name a model to gate with --model, such as {', '.join(architectures())} or hf:FOLDER.")
    for name in (*settings.all_models, *settings.models):
        if not (settings.for_model(name).spec or name).startswith(OBJECT):
            spec_of(name, settings)
    named = [one.baseline.removesuffix(BASELINE_SUFFIX) for one in (configured, settings) if one.baseline]
    known = {*architectures(), *configured.model, *settings.model, settings.judge, *named}
    for name, section in settings.models.items():
        if not section.spec and public_name(name) not in map(public_name, known):
            raise SettingsError(
                f"[tool.limegate.models] has a section {public_name(name)!r}, which is no model of this run. "
                "Correct its name, or give it a short name and a `spec`."
            )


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
    """The options say how the candidate is served. The baseline and the judge go by the file alone."""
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
