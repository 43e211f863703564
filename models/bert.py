"""DistilBERT, fine-tuned with AdamW at 2e-5 and a linear warm-up."""

from pathlib import Path

import torch
import transformers

from harness.data.dataset import Dataset
from harness.scoring.hardware import half_precision, pad, pick_device
from harness.scoring.hub import checkpoint
from harness.scoring.transformer import Transformer, token_ids
from harness.settings import Training

from .descent import Inputs, descend, plan_batches
from .preprocessing import clean

PRETRAINED = "distilbert/distilbert-base-uncased"
TRAINING_LENGTH = 128


def train(dataset: Dataset, training: Training, device: str, folder: Path) -> None:
    torch.manual_seed(training.seed)
    target = pick_device(device)
    half = half_precision(target)
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint(PRETRAINED))
    network = transformers.AutoModelForSequenceClassification.from_pretrained(
        checkpoint(PRETRAINED), id2label=dict(enumerate(dataset.classes))
    )
    network.to(target).train()

    def logits(batch: Inputs) -> torch.Tensor:
        ids, _ = pad(batch, tokenizer.pad_token_id, target)
        with torch.autocast(target.type, half, enabled=half is not None):
            scores: torch.Tensor = network(input_ids=ids, attention_mask=ids != tokenizer.pad_token_id).logits
        return scores

    inputs = token_ids(tokenizer, [clean(text) for text in dataset.rows.text], TRAINING_LENGTH)
    labels = dataset.rows.label.to_numpy()
    batches = plan_batches(inputs, labels, training, least_epochs=1, least_steps=110)
    optimiser = torch.optim.AdamW(network.parameters(), lr=2e-5, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, len(batches) // 10, len(batches))
    descend(f"Training bert on {dataset.name}", logits, inputs, labels, batches, schedule)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def load(folder: Path, device: str) -> Transformer:
    return Transformer(folder, device, clean=clean)
