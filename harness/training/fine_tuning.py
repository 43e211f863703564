"""Fine-tunes a Hugging Face classifier with AdamW and a linear warm-up."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from harness.scoring.batching import Batching, Tokens, padded
from harness.scoring.forward import logits_of
from harness.scoring.hardware import half_precision
from harness.scoring.scopes import quiet_loading, quiet_log
from harness.training.descent import Rows, descend


def fine_tune(
    title: str,
    classifier: tuple[Any, Any],
    inputs: list[Tokens],
    batches: list[Rows],
    error: Callable[[Tensor, Rows], Tensor],
    learning_rate: float,
    folder: Path,
    batching: Batching = padded,
) -> None:
    """Saves `classifier`, a network and its tokenizer, after minimising the `error` of the logits for some rows."""
    network, tokenizer = classifier
    device, half = network.train().device, half_precision(network.device)
    pad_id = network.config.get_text_config().pad_token_id or 0

    def loss(rows: Rows) -> Tensor:
        parts = batching([inputs[row] for row in rows])
        with torch.autocast(device.type, half, enabled=half is not None):
            logits = torch.cat([logits_of(network, part, pad_id, device) for part in parts])
        return error(logits.float(), rows)

    optimiser = torch.optim.AdamW(network.parameters(), lr=learning_rate, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, len(batches) // 10, len(batches))
    with quiet_log():
        descend(title, loss, batches, schedule)
    with quiet_loading():
        network.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
