"""Word vectors, for finding a word's neighbours."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from harness.scoring.scopes import quiet_loading


class Embedder:
    def __init__(self, folder: Path, device: str) -> None:
        self.folder, self._device = folder, device

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import torch
        import transformers

        from harness.scoring.hardware import for_inference, half_precision, pick_device

        folder, target = self.folder, pick_device(self._device)
        with quiet_loading():
            network = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        return tokenizer, for_inference(network, target, half_precision(target))

    @cached_property
    def known_words(self) -> frozenset[str]:
        """The words that are one token each."""
        tokens = (self.folder / "vocab.txt").read_text("utf-8").split()
        return frozenset(token for token in tokens if token.isascii() and token.isalpha())

    def embed(self, words: list[str]) -> Any:
        """One unit vector for each word."""
        from harness.scoring.hardware import inference

        tokenizer, network = self._loaded
        order = np.argsort([len(ids) for ids in tokenizer(words)["input_ids"]], kind="stable")
        vectors = np.empty((len(words), network.config.hidden_size), dtype=np.float32)
        for rows in np.array_split(order, -(-len(words) // 256)):
            batch = tokenizer([words[row] for row in rows], padding=True, return_tensors="pt").to(network.device)
            with inference():
                states = network(**batch).last_hidden_state.float() * batch["attention_mask"][..., None]
            vectors[rows] = states.sum(dim=1).cpu().numpy()
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
