"""Fine-tunes a transformer to give each text the scores that it gave the unedited original.

Its own scores keep its calibration and its other labels, and need no match between its labels and the data's.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from harness.scoring.batching import Batching, Tokens, fastest_batching, in_batches, one_by_one, probe_inputs
from harness.scoring.forward import predicted_logits
from harness.scoring.model import Floats
from harness.scoring.transformer import Transformer
from harness.settings import Training
from harness.training.descent import Rows, plan_batches
from harness.training.fine_tuning import fine_tune
from harness.training.seeding import seeded

LEARNING_RATE = 3e-5


def tune(title: str, model: Transformer, texts: list[str], scores: Floats, seed: int, folder: Path) -> None:
    inputs = model.encode(texts)
    targets = torch.tensor(scores[:, -len(model.labels) :], dtype=torch.float32, device=model.device)
    loss = nn.functional.binary_cross_entropy_with_logits if model.independent else nn.functional.cross_entropy

    def error(logits: Tensor, rows: Rows) -> Tensor:
        return loss(logits, targets[rows])

    batches = plan_batches(inputs, np.zeros(len(inputs), dtype=int), Training(seed=seed), 1, 1)
    with seeded(seed, model.device):
        network: Any = model.plain_network()
        config, tokenizer = network.config.get_text_config(), model.tokenizer
        if getattr(config, "pad_token_id", None) is None:  # a decoder finds the end of each text by it
            config.pad_token_id = tokenizer.pad_token_id or tokenizer.eos_token_id
        batching = _batching(network, probe_inputs(model.encode), config.pad_token_id or 0)
        fine_tune(title, (network, tokenizer), inputs, batches, error, LEARNING_RATE, folder, batching)


def _batching(network: Any, probe: list[Tokens], pad_id: int) -> Batching:
    """Training must read a text as scoring does. XLNet, for one, would learn to classify the padding after it."""
    run = partial(predicted_logits, network, pad_id, network.device)
    return fastest_batching(run, probe, in_batches(run, one_by_one, probe)) or one_by_one
