"""The templates. What they are given is escaped for their format unless they say otherwise."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from harness.report.escaping import markdown, revealed, visible


def _number(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"


@cache
def _environment(html: bool) -> Environment:
    environment = Environment(
        loader=PackageLoader("harness.report"),
        autoescape=html,
        finalize=None if html else lambda value: markdown(str(value)),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(number=_number, visible=visible, revealed=revealed)
    return environment


def render(template: str, **values: Any) -> str:
    return _environment(template.endswith(".html")).get_template(template).render(values)
