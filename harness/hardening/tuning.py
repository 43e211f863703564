"""Fine-tunes a transformer to give each text the scores that it gave the unedited original.

Its own scores keep its calibration and its other labels, and need no match between its labels and the data's.
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from harness.scoring.model import Floats
from harness.scoring.transformer import Transformer
from harness.settings import Training
from harness.training.descent import Rows, plan_batches
from harness.training.fine_tuning import fine_tune

LEARNING_RATE = 3e-5


def tune(title: str, model: Transformer, texts: list[str], scores: Floats, seed: int, folder: Path) -> None:
    inputs = model.encode(texts)
    targets = torch.tensor(scores[:, -len(model.labels) :], dtype=torch.float32, device=model.device)
    loss = nn.functional.binary_cross_entropy_with_logits if model.independent else nn.functional.cross_entropy

    def error(logits: Tensor, rows: Rows) -> Tensor:
        return loss(logits, targets[rows])

    torch.manual_seed(seed)
    batches = plan_batches(inputs, np.zeros(len(inputs), dtype=int), Training(seed=seed), 1, 1)
    fine_tune(title, (model.plain_network(), model.tokenizer), inputs, batches, error, LEARNING_RATE, folder)
