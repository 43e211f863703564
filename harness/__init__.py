"""limegate, a release gate for hate-speech and toxicity models. The engine never imports pytest."""

from harness.api import attack, evaluate, explain, export, harden

__all__ = ["attack", "evaluate", "explain", "export", "harden"]
