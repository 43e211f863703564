"""Batches, and gradient descent over them."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from harness.progress import progress
from harness.scoring.hardware import cudnn_settings
from harness.settings import Training
from harness.training.balancing import epoch_rows

BATCH = 32

Inputs = list[tuple[int, ...]]
Rows = NDArray[np.int64]


def plan_batches(
    inputs: Sequence[tuple[int, ...]],
    labels: NDArray[np.int64],
    training: Training,
    least_epochs: int,
    least_steps: int,
) -> list[Rows]:
    """The row numbers of every step. By default a small dataset gets more epochs, to reach `least_steps`."""
    rng = np.random.default_rng(training.seed)
    lengths = np.array([len(ids) for ids in inputs])
    steps_per_epoch = math.ceil(len(inputs) / BATCH)
    batches = []
    for _ in range(training.epochs or max(least_epochs, math.ceil(least_steps / steps_per_epoch))):
        rows = epoch_rows(labels, training, rng)
        # Sorting each pool of eight batches by length saves most of the padding and keeps the order random.
        rows = rows[np.lexsort((lengths[rows], np.arange(len(rows)) // (8 * BATCH)))]
        batches += [rows[start : start + BATCH] for start in rng.permutation(range(0, len(rows), BATCH))]
    return batches


def descend(
    title: str, loss: Callable[[Rows], Tensor], batches: list[Rows], schedule: torch.optim.lr_scheduler.LRScheduler
) -> None:
    """Minimises the loss of each batch in turn, with the schedule's optimiser."""
    # A notebook may have turned gradients off.
    with progress(title, len(batches)) as advance, torch.enable_grad(), cudnn_settings():
        for rows in batches:
            loss(rows).backward()
            schedule.optimizer.step()
            schedule.optimizer.zero_grad()
            schedule.step()
            advance(1)
