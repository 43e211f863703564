"""From a call's arguments to settings. Each object gets a name, which stands for it there."""

import os
from collections.abc import Collection, Iterable, Mapping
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
from harness.settings import ModelSettings
from harness.settings.configuration import BASELINE_SUFFIX, Configuration, configure
from harness.settings.specs import OBJECT, architectures

_MODELS, _TABLES = ("model", "baseline", "judge"), ("dataset", "train_on", "exclude")
_SEVERAL = ("model", "exclude", "recipe")


def read(arguments: dict[str, Any]) -> tuple[Configuration, Given]:
    options = {key: _plain(value) for key, value in arguments.items() if value is not None}
    given, specs = Given(), {}
    if isinstance(named := options.get("model"), Mapping):
        models = {str(name): _plain(model) for name, model in named.items()}
        specs = {name: model for name, model in models.items() if isinstance(model, str)}
        given.models.update({name: as_model(model) for name, model in models.items() if name not in specs})
        options["model"] = list(models)
    taken = {one for key in (*_MODELS, *_TABLES) for one in _each(options.get(key)) if isinstance(one, str)}
    for key in (key for key in (*_MODELS, *_TABLES, "recipe") if key in options):
        names = [_name(key, one, given, taken) for one in (_each(options[key]) if key in _SEVERAL else [options[key]])]
        options[key] = names if key in _SEVERAL else names[0]
    if options.get("model") == []:
        raise SettingsError("The list of models is empty.")
    return _with_objects(configure(options, Path.cwd(), specs), given), given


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


def _each(value: Any) -> Iterable[Any]:
    return value if isinstance(value, list) else [value]


def _name(key: str, value: Any, given: Given, taken: set[str]) -> Any:
    """The name of an object, which is then among the given ones. Anything else is returned as it is."""
    if key == "recipe" and isinstance(value, Recipe):
        given.recipes.append(value)
        return value.name
    if key == "recipe" or isinstance(value, str):
        return value
    if key in _MODELS:
        wanted = getattr(value, "__name__", type(value).__name__).strip("<>")
        given.models[name := _unused(wanted, {*taken, *given.models, *architectures()})] = as_model(value)
    elif isinstance(value, pd.DataFrame):
        wanted = "DataFrame" if key == "dataset" else f"the DataFrame of {key}"
        given.frames[name := _unused(wanted, {*taken, *given.frames})] = value
    else:
        raise SettingsError(f"`{key}` takes a name, a path or a pandas DataFrame, and not a {type(value).__name__}.")
    return name


def _unused(name: str, taken: Collection[str]) -> str:
    return next(one for number in count(1) if (one := name if number == 1 else f"{name} {number}") not in taken)


def _with_objects(configuration: Configuration, given: Given) -> Configuration:
    """An object's name is no spec, and a section of that name says how it is served but not where it is."""
    settings = configuration.settings
    if (source := (settings.baseline or "").removesuffix(BASELINE_SUFFIX)) in given.models:
        given.models[source + BASELINE_SUFFIX] = given.models[source]
    sections = {
        name: settings.models.get(name, ModelSettings()).model_copy(update={"spec": OBJECT + name})
        for name in given.models
    }
    return replace(configuration, settings=settings.model_copy(update={"models": settings.models | sections}))
