"""The paper's CNN and LSTM. Padding changes neither one's score."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from harness.data.dataset import Dataset
from harness.scoring.hardware import inference, pad, pick_device
from harness.scoring.model import Model
from harness.settings import Training
from harness.training.descent import Inputs, Rows, descend, plan_batches
from harness.training.seeding import seeded

from .preprocessing import PADDING, Vocabulary

WIDTH = 100
KERNELS = (3, 4, 5)
MAX_LENGTH = 512
_WEIGHTS = "model.safetensors"


class _Network(nn.Module):
    """Embedding, the subclass's features, then a linear layer."""

    features_width = WIDTH

    def __init__(self, tokens: int, classes: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(tokens, WIDTH, padding_idx=PADDING)
        self.embedding.weight.data *= 0.1  # at torch's default scale, rare words stay noise
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(self.features_width, classes)

    def features(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, inputs: Inputs) -> Tensor:
        ids, lengths = pad(inputs, PADDING, self.output.weight.device)
        vectors = self.dropout(self.embedding(ids))
        logits: Tensor = self.output(self.dropout(self.features(vectors, lengths.clamp(min=1))))
        return logits


class _Convolutional(_Network):
    features_width = WIDTH * len(KERNELS)

    def __init__(self, tokens: int, classes: int) -> None:
        super().__init__(tokens, classes)
        self.convolutions = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, size, padding=size // 2) for size in KERNELS)

    def features(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        width = vectors.shape[1]
        real = (torch.arange(width, device=lengths.device) < lengths[:, None])[:, None]
        maps = [convolve(vectors.transpose(1, 2))[:, :, :width].relu() for convolve in self.convolutions]
        return (torch.cat(maps, dim=1) * real).amax(dim=2)


class _Recurrent(_Network):
    def __init__(self, tokens: int, classes: int) -> None:
        super().__init__(tokens, classes)
        self.lstm = nn.LSTM(WIDTH, WIDTH, batch_first=True)

    def features(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        states: Tensor = self.lstm(vectors)[0]
        return states[torch.arange(len(states)), lengths - 1]


class _Classifier(Model):
    batch_length = 4096
    max_length = MAX_LENGTH

    def __init__(self, network: _Network, vocabulary: Vocabulary) -> None:
        self._network, self._vocabulary = network, vocabulary

    def encode(self, texts: list[str]) -> Inputs:
        return self._vocabulary.encode(texts, self.max_length)

    @inference()
    def predict(self, inputs: Inputs, draft: bool) -> Any:
        return self._network(inputs).cpu().double().softmax(dim=1).numpy()


@dataclass(frozen=True)
class _Architecture:
    name: str
    network: type[_Network]

    def train(self, dataset: Dataset, training: Training, device: str, folder: Path) -> None:
        target = pick_device(device)
        with seeded(training.seed, target):
            self._fit(dataset, training, target, folder)

    def _fit(self, dataset: Dataset, training: Training, device: torch.device, folder: Path) -> None:
        vocabulary = Vocabulary.fit(dataset.rows.text, folder)
        network = self.network(len(vocabulary), len(dataset.classes)).to(device)
        inputs, labels = vocabulary.encode(dataset.rows.text, MAX_LENGTH), dataset.rows.label.to_numpy()
        batches = plan_batches(inputs, labels, training, least_epochs=3, least_steps=300)
        optimiser = torch.optim.Adam(network.parameters(), lr=1e-3, fused=True)
        constant = torch.optim.lr_scheduler.ConstantLR(optimiser, factor=1)

        def loss(rows: Rows) -> Tensor:
            logits = network([inputs[row] for row in rows])
            return nn.functional.cross_entropy(logits, torch.tensor(labels[rows], device=logits.device))

        descend(f"Training {self.name} on {dataset.name}", loss, batches, constant)
        save_file({name: weights.cpu() for name, weights in network.state_dict().items()}, folder / _WEIGHTS)

    def load(self, folder: Path, device: str) -> Model:
        vocabulary, weights = Vocabulary.load(folder), load_file(folder / _WEIGHTS)
        with torch.random.fork_rng(devices=[]):  # layers draw their first weights at random
            network = self.network(len(vocabulary), len(weights["output.bias"]))
        network.load_state_dict(weights)
        return _Classifier(network.to(pick_device(device)).eval(), vocabulary)


CNN = _Architecture("cnn", _Convolutional)
LSTM = _Architecture("lstm", _Recurrent)
