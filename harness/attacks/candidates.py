"""What language models offer for some words or sentences. It is stored once, for all models under test."""

from collections.abc import Callable
from pathlib import Path

from pydantic import TypeAdapter

from harness.cache import digest, source_digest, store

Offers = dict[str, list[str]]


def candidate_key(*content: object) -> str:
    return digest(source_digest(str(Path(__file__).parent)), *content)


def stored_offers(make: Callable[[list[str], str], Offers], spans: list[str], device: str) -> Offers:
    key = candidate_key(make.__name__, device, spans)
    return store("candidates").value(key, TypeAdapter(Offers), lambda: make(spans, device)) if spans else {}
