"""Loads a classifier's weights, and refuses those of which transformers would invent or drop a part."""

import warnings
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import nn


def load_weights(folder: Path, base: Path | None, config: Any, trust_remote_code: bool) -> nn.Module:
    """The network in `folder`. With a `base`, the folder holds a LoRA adapter, which is merged into that."""
    saved_as = (config.architectures or [""])[0]
    with warnings.catch_warnings(action="ignore"):  # about transformers' own use of torch
        network, loaded = transformers.AutoModelForSequenceClassification.from_pretrained(
            base or folder,
            config=config,
            dtype=torch.float32,
            trust_remote_code=trust_remote_code,
            output_loading_info=True,
        )
        missing = set(loaded["missing_keys"])
        if base:
            network, replaced = _merged(network, folder)
            missing -= replaced
    if missing:
        raise ValueError(f"It is not a trained classifier: it lacks {', '.join(sorted(missing)[:2])}.")
    # Trained classifiers often keep the pooler or the word-predicting head of the model that they started from.
    dropped = [key for key in loaded["unexpected_keys"] if not {"pooler", "cls", "lm_head"} & set(key.split("."))]
    another_head = saved_as.endswith("ForTokenClassification") or (dropped and saved_as != type(network).__name__)
    if another_head and not base:
        raise ValueError(
            f"It was saved as {saved_as or 'another class'}, whose head is not that of {type(network).__name__}. "
            "Gate a py: function that runs it."
        )
    classifier: nn.Module = network
    return classifier


def _merged(network: Any, adapter: Path) -> tuple[Any, set[str]]:
    """The network with the adapter merged in, and the names of the weights that the adapter holds whole."""
    import peft  # type: ignore[import-not-found, unused-ignore]

    # peft only warns when it leaves out a part of an adapter.
    warnings.filterwarnings("error", "Found missing adapter keys|Unexpected keyword arguments")
    merged = peft.PeftModel.from_pretrained(network, str(adapter)).merge_and_unload().requires_grad_(True)
    return merged, {key.removeprefix("base_model.model.") for key in peft.load_peft_weights(str(adapter), "cpu")}
