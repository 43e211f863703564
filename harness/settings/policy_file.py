"""Finds the policy: [tool.limegate] in the nearest pyproject.toml that has one."""

import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from harness.errors import SettingsError
from harness.settings import Settings
from harness.settings.section import kebab

_TABLE = ("tool", "limegate")
_KEYS = set(map(kebab, Settings.model_fields))


def read_policy(start: Path) -> Settings:
    for folder in (start, *start.parents):
        if not (path := folder / "pyproject.toml").is_file():
            continue
        try:
            document = tomllib.loads(path.read_text("utf-8-sig"))
        except ValueError as error:
            raise SettingsError(f"{path} is not valid TOML: {error}") from None
        if stray := next(_strays(document, ()), None):
            raise SettingsError(
                f"{path} has a policy under [{stray}], where it is not read. Move it to [tool.limegate]."
            )
        if (table := document.get("tool", {}).get("limegate")) is not None:
            return Settings.parse(table, "[tool.limegate]")
    return Settings()


def _strays(table: dict[str, Any], above: tuple[str, ...]) -> Iterator[str]:
    """Tables with nearly our name and some of our keys. A dependency on limegate has the name, but other keys."""
    for key, inner in table.items():
        if isinstance(inner, dict) and (place := (*above, key)) != _TABLE:
            named = "limegate" in key.lower() or get_close_matches(key.lower(), ["limegate"], cutoff=0.8)
            if named and not _KEYS.isdisjoint(map(kebab, inner)):
                yield ".".join(place)
            yield from _strays(inner, place)
