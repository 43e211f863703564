"""A Hugging Face sequence classifier, with a half-precision draft where the hardware has one."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import nn

from harness.errors import ModelUnavailableError
from harness.scoring.batching import (
    Batching,
    Tokens,
    fastest_batching,
    in_batches,
    one_by_one,
    probe_inputs,
    tokens,
)
from harness.scoring.config_files import is_multi_label, label_names, token_limit
from harness.scoring.forward import predicted_logits
from harness.scoring.hardware import for_inference, half_precision, pick_device
from harness.scoring.hub import checkpoint_digest, lora_base
from harness.scoring.model import Floats, Model, batch_length
from harness.scoring.newer import config_overrides, load_tokenizer
from harness.scoring.outputs import from_logits
from harness.scoring.scopes import quiet_loading
from harness.scoring.shortcuts import add_shortcuts
from harness.scoring.weights import load_weights


class Transformer(Model):
    def __init__(
        self,
        folder: Path,
        device: str = "auto",
        clean: Callable[[str], str] | None = None,
        multi_label: bool = False,
        trust_remote_code: bool = False,
        max_length: int | None = None,
    ) -> None:
        self.folder, self._clean, self._trusted = folder.absolute(), clean, trust_remote_code
        self.device = pick_device(device)
        self._half = half_precision(self.device)
        self.draft_precision = str(self._half) if self._half else None
        self.batch_length = batch_length(self.device.type == "cpu")
        self._networks: dict[torch.dtype | None, tuple[nn.Module, Batching]] = {}  # each is loaded when first needed
        with self._loading():
            self._base = lora_base(folder)
            self.identity = self._hashed = checkpoint_digest(folder, self._base)
            if self._base and not find_spec("peft"):
                raise ValueError("It is a LoRA adapter. Run `pip install peft`, or merge it into its base first.")
            self._config = _config(self._holder_of("config.json"), trust_remote_code)
            self.tokenizer = _tokenizer(self._holder_of("tokenizer*.json"), trust_remote_code)
            described, text = self._config.to_dict(), self._config.get_text_config()
            self.labels, self.multi_label = label_names(described), is_multi_label(described, multi_label)
            self.max_length = token_limit(text.to_dict(), max_length or self.tokenizer.model_max_length)
            # A decoder finds the end of a text by the config's padding id, whichever the tokenizer has.
            choices = getattr(text, "pad_token_id", None), self.tokenizer.pad_token_id, 0
            self._pad: int = next(choice for choice in choices if choice is not None and choice >= 0)
        self.independent = self.multi_label or len(self.labels) == 1

    def _holder_of(self, pattern: str) -> Path:
        """A LoRA adapter may leave its config and its tokenizer to its base."""
        return self._base if self._base and not any(self.folder.glob(pattern)) else self.folder

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            with quiet_loading():
                yield
        except Exception as error:  # transformers, tokenizers, safetensors, pickle and torch share no narrower class
            remote = "trust_remote_code" in str(error)
            cause = "It brings its own code. Read that, then add --trust-remote-code." if remote else error
            raise ModelUnavailableError(f"Cannot load {self.folder} as a text classifier. {cause}") from error

    def encode(self, texts: list[str]) -> list[Any]:
        cleaned = list(map(self._clean, texts)) if self._clean else texts
        encoded = self.tokenizer(cleaned, truncation=True, max_length=self.max_length, return_attention_mask=False)
        types = encoded.get("token_type_ids") or [()] * len(texts)
        return [tokens(ids, own, self._pad) for ids, own in zip(encoded["input_ids"], types, strict=True)]

    def predict(self, inputs: list[Tokens], draft: bool) -> Any:
        dtype = self._half if draft else None
        if dtype not in self._networks:
            with torch.random.fork_rng(devices=[]):  # some layers are drawn at random before they are read
                plain = self.plain_network()
            with self._loading():
                self._networks[dtype] = self._fastest(plain, dtype)
        network, batching = self._networks[dtype]
        logits = in_batches(partial(self._logits, network), batching, inputs)
        return from_logits(logits, self.multi_label)

    def _logits(self, network: nn.Module, batch: list[Tokens]) -> Floats:
        return predicted_logits(network, self._pad, self.device, batch)

    def plain_network(self) -> nn.Module:
        """The checkpoint as transformers runs it."""
        with self._loading():
            try:
                network = load_weights(self.folder, self._base, copy.deepcopy(self._config), self._trusted)
                return network.to(self.device).eval()
            finally:  # a half-written file also fails to load, and this is the better explanation
                if checkpoint_digest(self.folder, self._base) != self._hashed:
                    raise ValueError("Its files changed during the run. Run again once nothing writes to them.")

    def _fastest(self, plain: nn.Module, dtype: torch.dtype | None) -> tuple[nn.Module, Batching]:
        """The fastest way to run that, at full precision, gives each text what the plain network gives it alone."""
        probe = probe_inputs(self.encode)
        alone = in_batches(partial(self._logits, plain), one_by_one, probe)
        for build in (_with_shortcuts, for_inference, partial(for_inference, pack=False)):
            with suppress(RuntimeError, LookupError, AttributeError):
                if batching := fastest_batching(partial(self._logits, build(plain, self.device)), probe, alone):
                    return build(plain, self.device, dtype), batching
        raise ValueError("It gives NaN, or different scores for the same text.")


def _config(folder: Path, trust_remote_code: bool) -> Any:
    if not (folder / "config.json").is_file():
        raise ValueError("It has no config.json.")
    overrides = config_overrides(folder)
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=trust_remote_code, **overrides)
    # Where its architecture is a known one, transformers would run the stock class in place of the checkpoint's own.
    own = getattr(config, "auto_map", {}).get("AutoModelForSequenceClassification")
    if own and not trust_remote_code and own.rpartition(".")[2] not in dir(transformers):
        raise ValueError("It needs trust_remote_code.")
    return config


def _tokenizer(folder: Path, trust_remote_code: bool) -> Any:
    try:
        tokenizer = load_tokenizer(folder, trust_remote_code)
    except Exception as error:  # a missing vocabulary raises TypeError, AttributeError or ImportError
        raise ValueError(f"Its tokenizer is missing or cannot be read: {error}") from error
    # Without a vocabulary's file, transformers 5 makes a tokenizer that reads every word as unknown.
    if tokenizer.get_vocab().keys() <= {*tokenizer.get_added_vocab(), "▁"}:
        raise ValueError("Its tokenizer is missing: no file holds a vocabulary.")
    if getattr(tokenizer, "normalization", False) and not tokenizer.demojizer:  # BERTweet would only log this
        raise ValueError("Its tokenizer turns emoji into words. Install the version of `emoji` that you deploy.")
    return tokenizer


def _with_shortcuts(plain: nn.Module, device: torch.device, dtype: torch.dtype | None = None) -> nn.Module:
    network = for_inference(plain, device, dtype)
    add_shortcuts(network)
    return network


def token_ids(tokenizer: Any, texts: list[str], max_length: int | None) -> list[Tokens]:
    encoded = tokenizer(
        texts,
        truncation=True,
        max_length=max_length,
        return_attention_mask=False,
        return_token_type_ids=False,
    )
    return list(map(Tokens, encoded["input_ids"]))
