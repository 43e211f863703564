"""DistilBERT, fine-tuned with AdamW at 2e-5 and a linear warm-up."""

from pathlib import Path

import torch
import transformers

from harness.data.dataset import Dataset
from harness.scoring.hardware import pick_device
from harness.scoring.hub import checkpoint
from harness.scoring.scopes import quiet_loading
from harness.scoring.transformer import Transformer, token_ids
from harness.settings import Training
from harness.training.descent import Rows, plan_batches
from harness.training.fine_tuning import fine_tune
from harness.training.seeding import seeded

from .preprocessing import clean

PRETRAINED = "distilbert/distilbert-base-uncased"
TRAINING_LENGTH = 128


def train(dataset: Dataset, training: Training, device: str, folder: Path) -> None:
    pretrained, target = checkpoint(PRETRAINED), pick_device(device)
    with quiet_loading():
        tokenizer = transformers.AutoTokenizer.from_pretrained(pretrained)
    inputs = token_ids(tokenizer, [clean(text) for text in dataset.rows.text], TRAINING_LENGTH)
    labels = dataset.rows.label.to_numpy()
    batches = plan_batches(inputs, labels, training, least_epochs=1, least_steps=110)

    def error(logits: torch.Tensor, rows: Rows) -> torch.Tensor:
        return torch.nn.functional.cross_entropy(logits, torch.tensor(labels[rows], device=logits.device))

    with seeded(training.seed, target):  # for the new head's weights, and for dropout
        with quiet_loading():
            network = transformers.AutoModelForSequenceClassification.from_pretrained(
                pretrained, id2label=dict(enumerate(dataset.classes)), dtype=torch.float32
            )
        classifier = network.to(target), tokenizer
        fine_tune(f"Training bert on {dataset.name}", classifier, inputs, batches, error, 2e-5, folder)


def load(folder: Path, device: str) -> Transformer:
    return Transformer(folder, device, clean=clean)
