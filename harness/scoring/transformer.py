"""A Hugging Face sequence classifier, with a half-precision draft where the hardware has one."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import nn

from harness.errors import ModelUnavailableError
from harness.scoring.hardware import for_inference, half_precision, masked, pick_device
from harness.scoring.hub import checkpoint_digest
from harness.scoring.model import Model, batch_length, token_limit
from harness.scoring.shortcuts import add_shortcuts

transformers.logging.set_verbosity_error()


class Transformer(Model):
    def __init__(
        self,
        folder: Path,
        device: str = "auto",
        clean: Callable[[str], str] | None = None,
        multi_label: bool = False,
        trust_remote_code: bool = False,
    ) -> None:
        self._source = {"pretrained_model_name_or_path": folder, "trust_remote_code": trust_remote_code}
        self.folder, self._clean = folder, clean
        self.device = pick_device(device)
        self._half = half_precision(self.device)
        config = transformers.AutoConfig.from_pretrained(**self._source)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(**self._source)
        self.labels = tuple(config.id2label[index] for index in range(config.num_labels))
        self.multi_label = multi_label or config.problem_type == "multi_label_classification"
        self.independent = self.multi_label or len(self.labels) == 1
        self.identity = checkpoint_digest(folder)
        self.draft_precision = str(self._half) if self._half else None
        self.batch_length = batch_length(self.device.type == "cpu")
        self.max_length = token_limit(self.tokenizer.model_max_length, getattr(config, "max_position_embeddings", None))
        self._networks: dict[torch.dtype | None, nn.Module] = {}  # each is loaded only once a result needs it

    def encode(self, texts: list[str]) -> list[tuple[int, ...]]:
        return token_ids(self.tokenizer, list(map(self._clean, texts)) if self._clean else texts, self.max_length)

    def predict(self, inputs: list[tuple[int, ...]], draft: bool) -> Any:
        dtype = self._half if draft else None
        if dtype not in self._networks:
            self._networks[dtype] = self._fastest_network(dtype)
        logits = self._logits(self._networks[dtype], inputs)
        return (logits.sigmoid() if self.independent else logits.softmax(dim=1)).numpy()

    @torch.inference_mode()
    def _logits(self, network: nn.Module, inputs: list[tuple[int, ...]]) -> torch.Tensor:
        logits: torch.Tensor = network(**masked(inputs, self.tokenizer.pad_token_id, self.device)).logits
        return logits.cpu().double()

    def plain_network(self) -> nn.Module:
        """The checkpoint as transformers runs it."""
        try:
            with warnings.catch_warnings(action="ignore"):  # about transformers' own use of torch
                classifier = transformers.AutoModelForSequenceClassification
                plain, loaded = classifier.from_pretrained(**self._source, output_loading_info=True)
        except Exception as error:  # safetensors, pickle and torch share no narrower class
            raise ModelUnavailableError(f"The checkpoint's weights cannot be loaded: {error}") from error
        if missing := loaded["missing_keys"]:
            raise ModelUnavailableError(
                f"The checkpoint is not a trained classifier: it lacks {', '.join(sorted(missing)[:2])}."
            )
        network: nn.Module = plain.to(self.device).eval()
        return network

    def _fastest_network(self, dtype: torch.dtype | None) -> nn.Module:
        """The fastest way of running this architecture that, at full precision, gives the plain network's answers."""
        plain = self.plain_network()
        probe = self.encode(["What a lovely day.", "Nobody here wants to read your stupid opinion, so get lost."])
        expected = self._logits(plain, probe)
        for build in (_with_shortcuts, for_inference, partial(for_inference, pack=False)):
            with suppress(RuntimeError, LookupError, AttributeError):
                if torch.allclose(self._logits(build(plain, self.device), probe), expected, atol=1e-4):
                    return build(plain, self.device, dtype)
        raise ModelUnavailableError("The checkpoint gives different scores for the same text.")


def _with_shortcuts(plain: nn.Module, device: torch.device, dtype: torch.dtype | None = None) -> nn.Module:
    network = for_inference(plain, device, dtype)
    add_shortcuts(network)
    return network


def token_ids(tokenizer: Any, texts: list[str], max_length: int | None) -> list[tuple[int, ...]]:
    encoded = tokenizer(
        texts,
        truncation=True,
        max_length=max_length,
        return_attention_mask=False,
        return_token_type_ids=False,
    )
    return list(map(tuple, encoded["input_ids"]))
