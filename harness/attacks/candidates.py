"""What language models offer for some words or sentences. It is stored once, for all models under test."""

from collections.abc import Callable, Iterable
from functools import cache

from pydantic import TypeAdapter

from harness.cache import code_version, digest, store
from harness.scoring.hub import checkpoint, checkpoint_digest

Offers = dict[str, list[str]]


@cache
def revision(model: str) -> str:
    """A hub id stays the same when its files change."""
    return checkpoint_digest(checkpoint(model))


def candidate_key(models: Iterable[str], *content: object) -> str:
    return digest(code_version(), list(map(revision, models)), *content)


def stored_offers(
    make: Callable[[list[str], str], Offers], models: Iterable[str], spans: list[str], device: str
) -> Offers:
    if not spans:
        return {}
    key = candidate_key(models, make.__name__, device, spans)
    return store("candidates").value(key, TypeAdapter(Offers), lambda: make(spans, device))
