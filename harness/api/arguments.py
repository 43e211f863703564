"""From a call's arguments to settings. Each object gets a name, which stands for it there."""

import os
import sys
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness.attacks.recipe import Recipe
from harness.errors import SettingsError
from harness.run.workspace import Given, Workspace, temporary_workspace
from harness.scoring.load import as_model
from harness.settings import ModelSettings, Settings
from harness.settings.configuration import BASELINE_SUFFIX, Configuration, configure
from harness.settings.policy_file import read_policy
from harness.settings.specs import OBJECT, architectures, public_name

_MODELS, _TABLES = ("model", "baseline", "judge"), ("dataset", "train_on", "exclude")
_SEVERAL = ("model", "exclude", "recipe")


def read(arguments: dict[str, Any]) -> tuple[Configuration, Given]:
    options = {key: _plain(value) for key, value in arguments.items() if value is not None}
    labels: list[str] = []
    if isinstance(models := options.get("model"), Mapping):
        labels, options["model"] = list(map(str, models)), _plain(list(models.values()))
    if options.get("model") == []:
        raise SettingsError("The list of models is empty.")
    names = _Names(read_policy(Path.cwd()), options)
    for key in (key for key in (*_MODELS, *_TABLES, "recipe") if key in options):
        value = options[key]
        options[key] = [names.of(key, one) for one in _each(value)] if key in _SEVERAL else names.of(key, value)
    configuration = _with_objects(configure(options, Path.cwd()), names.given)
    if labels:
        configuration = _labelled(configuration, dict(zip(labels, options["model"], strict=True)))
    return configuration, names.given


def one_model(arguments: dict[str, Any]) -> AbstractContextManager[Workspace]:
    """For work on one model, which stays in this process."""
    configuration, given = read(arguments)
    return temporary_workspace(configuration.settings.model_copy(update={"ray": None}), given)


def _plain(value: Any) -> Any:
    """Paths, and what NumPy and pandas give for numbers and lists, as a policy would have them."""
    if isinstance(value, np.generic | np.ndarray | pd.Index):
        value = value.tolist()
    if isinstance(value, list | tuple | set):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class _Names:
    """No object is named as something that the policy or the call names, since it would take that one's place."""

    def __init__(self, policy: Settings, options: dict[str, Any]) -> None:
        self.given, self._policy = Given(), policy
        named = (one for key in (*_MODELS, *_TABLES) for one in _each(options.get(key)) if isinstance(one, str))
        self._taken = {*named, *architectures(), *policy.models, *policy.all_models, policy.judge}

    def of(self, key: str, value: Any) -> Any:
        """The name of an object, which is then among the given ones. Anything else is returned as it is."""
        if key == "recipe" and isinstance(value, Recipe):
            self.given.recipes.append(value)
            return value.name
        if key == "recipe" or isinstance(value, str):
            return value
        if key in _MODELS:
            return self._spec_of(value) or self._of_a_model(value)
        if not isinstance(value, pd.DataFrame):
            raise SettingsError(f"`{key}` takes a name, a path or a DataFrame, and not a {type(value).__name__}.")
        self.given.frames[name := self._unused("DataFrame" if key == "dataset" else f"the DataFrame of {key}")] = value
        return name

    def _spec_of(self, model: object) -> str | None:
        """Where the policy describes this very object, its section must apply."""
        for spec in (section.spec or name for name, section in self._policy.models.items()):
            module, _, attribute = spec.removeprefix("py:").partition(":")
            if spec.startswith("py:") and getattr(sys.modules.get(module), attribute, None) is model:
                return spec
        return None

    def _of_a_model(self, model: object) -> str:
        name = self._unused(getattr(model, "__name__", type(model).__name__).strip("<>"))
        self.given.models[OBJECT + name] = as_model(model)
        return name

    def _unused(self, wanted: str) -> str:
        numbered = (wanted if number == 1 else f"{wanted} {number}" for number in count(1))
        self._taken.add(name := next(name for name in numbered if name not in self._taken))
        return name


def _with_objects(configuration: Configuration, given: Given) -> Configuration:
    settings = configuration.settings
    sections = {
        name: settings.models.get(name, ModelSettings()).model_copy(update={"spec": spec})
        for spec in given.models
        for name in (spec.removeprefix(OBJECT), spec.removeprefix(OBJECT) + BASELINE_SUFFIX)
        if name in (*settings.all_models, settings.judge)
    }
    return replace(configuration, settings=settings.model_copy(update={"models": settings.models | sections}))


def _labelled(configuration: Configuration, names: dict[str, str]) -> Configuration:
    """The models under the caller's labels. Each keeps its own section, as a label is only for show."""
    before, after = configuration.configured, configuration.settings
    names = {label: public_name(name) for label, name in names.items()}
    for label, name in names.items():
        if label != name and label in (*before.models, after.judge, after.baseline):
            raise SettingsError(f"In the policy, {label!r} is another model. Choose another key for yours.")

    def sections(settings: Settings, described: Collection[str]) -> dict[str, ModelSettings]:
        own = {name: settings.models.get(name, ModelSettings()) for name in names.values() if name in described}
        own = {name: section.model_copy(update={"spec": section.spec or name}) for name, section in own.items()}
        return settings.models | own | {label: own[name] for label, name in names.items() if name in own}

    label_of = {name: label for label, name in names.items()}
    listed = tuple(label_of.get(name, name) for name in before.model)
    return replace(
        configuration,
        configured=before.model_copy(update={"model": listed, "models": sections(before, before.models)}),
        settings=after.model_copy(update={"model": tuple(names), "models": sections(after, after.model)}),
    )
