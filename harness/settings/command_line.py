"""The settings as options of pytest and of the `limegate` command."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, TypeVar, get_origin

from harness.errors import SettingsError
from harness.settings import Settings
from harness.settings.section import kebab

T = TypeVar("T")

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


def given_options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the parsed command line that are ours, and were typed."""
    given = {name: value for name in _OPTIONS if (value := arguments.get(_PREFIX + name)) is not None}
    single = [name for name, value in given.items() if name not in _REPEATABLE and isinstance(value, list)]
    return given | {name: one_value(name, given[name]) for name in single}


def as_typed(arguments: Mapping[str, Any], only: Collection[str]) -> Iterator[str]:
    """Some of the options that were given, for a command that should repeat them."""
    for name, value in given_options(arguments).items():
        for one in (value if isinstance(value, list) else [value]) if name in only else ():
            yield from [f"--{kebab(name)}"] + ([] if one is True else [one])
