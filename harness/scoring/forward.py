"""One pass of a Hugging Face classifier, the same for scoring and for training."""

import inspect

import torch
from torch import Tensor, nn

from harness.scoring.batching import Tokens, segment_ids
from harness.scoring.hardware import inference, pad
from harness.scoring.model import Floats


def logits_of(network: nn.Module, batch: list[Tokens], pad_id: int, device: torch.device) -> Tensor:
    """Pads on the right, which not every network can take. `fastest_batching` finds the batches that it can."""
    ids, lengths = pad(batch, pad_id, device)
    width = ids.shape[1]
    arguments = {"input_ids": ids, "attention_mask": (torch.arange(width, device=device) < lengths[:, None]).long()}
    if any(row.types for row in batch) and "token_type_ids" in inspect.signature(network.forward).parameters:
        arguments["token_type_ids"] = torch.tensor(segment_ids(batch, width), device=device)
    logits: Tensor = network(**arguments).logits
    return logits


@inference()
def predicted_logits(network: nn.Module, pad_id: int, device: torch.device, batch: list[Tokens]) -> Floats:
    logits: Floats = logits_of(network, batch, pad_id, device).cpu().double().numpy()
    return logits
