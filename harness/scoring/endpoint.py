"""How to talk to a model behind HTTP: the table `http` of a model's settings."""

from harness.section import Section


class Endpoint(Section):
    preset: str | None = None
