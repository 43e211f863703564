"""What limegate needs from a model. An adapter only calls its model; the scorer does the rest."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def batch_length(on_cpu: bool) -> int:
    """A transformer's tokens in a batch. A CPU is fastest while they fit its cache; a GPU needs far more to be busy."""
    return 768 if on_cpu else 65_536


class Model(ABC):
    labels: tuple[str, ...] = ()  # one name per output, where the model has names
    harmful_labels: tuple[str, ...] = ()  # where the model itself knows
    multi_label = False
    identity: str | None = None  # changes whenever the model's answers may; None if that cannot be known
    origin: str | None = None  # the identity of the model that this one was hardened from
    draft_precision: str | None = None  # a faster arithmetic that searches may use
    batch_size = 4096  # texts in one call, at most
    batch_length: int | None = None  # the most padded length in one call, for a model that pads
    concurrency = 1  # calls at a time
    max_length: int | None = None  # where `encode` cuts a text
    by_name = False  # `load_model` made it, so another process can make it again
    resending: Callable[[int], None] | None = None  # an adapter that retries first tells this how many texts

    @property
    def arithmetic(self) -> str:
        """What moves the last digits of its scores."""
        return f"{getattr(self, 'device', '')} {self.draft_precision}"

    def encode(self, texts: list[str]) -> Sequence[Any]:
        """What the model sees of each text: hashable, with a length. Equal inputs are scored once."""
        return texts

    @abstractmethod
    def predict(self, inputs: list[Any], draft: bool) -> Any:
        """One harm score, or one row of probabilities, for each encoded input."""
