"""A table of settings that refuses what it does not know, and says what it does."""

from difflib import get_close_matches
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from harness.errors import SettingsError


def kebab(name: str) -> str:
    return name.replace("_", "-")


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        alias_generator=kebab,
        validate_by_name=True,
        allow_inf_nan=False,
        protected_namespaces=(),
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        known = sorted(map(kebab, cls.model_fields))
        if isinstance(table, dict) and (unknown := [key for key in table if kebab(key) not in known]):
            near = " or ".join(get_close_matches(kebab(unknown[0]), known, 2))
            hint = f" Did you mean {near}?" if near else ""
            raise ValueError(f"unknown key {unknown[0]!r}.{hint} The keys are: {', '.join(known)}")
        if isinstance(table, dict) and len(set(map(kebab, table))) < len(table):
            raise ValueError("a key is given twice, once with hyphens and once with underscores")
        return table

    @classmethod
    def parse(cls, table: dict[str, Any], source: str) -> Self:
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            # Not pydantic's own message, which repeats the input: that may be a token.
            first = error.errors()[0]
            key = ".".join(kebab(part) for part in first["loc"] if isinstance(part, str))
            problem = first["msg"].removeprefix("Value error, ")
            raise SettingsError(f"In {source}: {key + ': ' if key else ''}{problem}.") from None
