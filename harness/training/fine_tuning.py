"""Fine-tunes a Hugging Face classifier with AdamW and a linear warm-up."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from harness.scoring.hardware import half_precision, masked
from harness.training.descent import Inputs, Rows, descend


def fine_tune(
    title: str,
    classifier: tuple[Any, Any],
    inputs: Inputs,
    batches: list[Rows],
    error: Callable[[Tensor, Rows], Tensor],
    learning_rate: float,
    folder: Path,
) -> None:
    """Saves `classifier`, a network and its tokenizer, after minimising the `error` of the logits for some rows."""
    network, tokenizer = classifier
    device, half = network.train().device, half_precision(network.device)
    if network.config.pad_token_id is None:  # a decoder finds the end of each text by it
        network.config.pad_token_id = tokenizer.pad_token_id or tokenizer.eos_token_id

    def loss(rows: Rows) -> Tensor:
        with torch.autocast(device.type, half, enabled=half is not None):
            logits = network(**masked([inputs[row] for row in rows], network.config.pad_token_id, device)).logits
        return error(logits.float(), rows)

    optimiser = torch.optim.AdamW(network.parameters(), lr=learning_rate, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, len(batches) // 10, len(batches))
    descend(title, loss, batches, schedule)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
