"""A language, and its models on one device. Each is loaded when an edit first needs it, and lasts for one run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

from pydantic import TypeAdapter

from harness.attacks.edits.embedding import Embedder
from harness.attacks.edits.paraphraser import Paraphraser
from harness.attacks.judging.entailment import Entailer
from harness.cache import code_version, digest, store
from harness.errors import SettingsError
from harness.languages.language import Language, Phrasing
from harness.scoring.hub import checkpoint, checkpoint_digest

Offers = dict[str, list[str]]  # for each word or sentence, what may stand in its place


@dataclass(frozen=True)
class Tools:
    language: Language
    device: str

    @property
    def phrasing(self) -> Phrasing:
        if not self.language.phrasing:
            raise SettingsError(f"limegate cannot reword {self.language.name}. Choose other recipes with --recipe.")
        return self.language.phrasing

    @cached_property
    def _folder(self) -> Callable[[str], Path]:
        """The hub is asked about each model once in a run."""
        return cache(checkpoint)

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(self._folder(self.phrasing.embedder), self.device)

    @cached_property
    def entailer(self) -> Entailer:
        return Entailer(self._folder(self.phrasing.entailer), self.device)

    @cached_property
    def paraphraser(self) -> Paraphraser:
        return Paraphraser(self._folder(self.phrasing.paraphraser), self.phrasing.paraphrase_prompt, self.device)

    def key(self, models: Iterable[str], *content: object) -> str:
        """For what these models make. A hub id stays the same when its files change, so those are hashed."""
        files = [checkpoint_digest(self._folder(model)) for model in models]
        return digest(code_version(), self.language.name, self.device, files, *content)

    def stored(self, make: Callable[[list[str]], Offers], models: Iterable[str], spans: list[str]) -> Offers:
        """What these models offer is made once, for all models under test."""
        if not spans:
            return {}
        key = self.key(models, make.__qualname__, spans)
        return store("candidates").value(key, TypeAdapter(Offers), partial(make, spans))
