"""The paper's baseline: a random forest of 10 trees over the words that a text holds."""

from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_matrix
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree._tree import NODE_DTYPE, Tree

from harness.data.dataset import Dataset
from harness.progress import progress
from harness.scoring.model import Model
from harness.settings import Training
from harness.training.balancing import epoch_rows

from .preprocessing import UNKNOWN, Vocabulary

TREES = 10
_WEIGHTS = "model.safetensors"
# The fields of a stored node, and the attributes of a fitted tree that hold them.
_NODE_FIELDS = {
    "left_child": "children_left",
    "right_child": "children_right",
    "feature": "feature",
    "threshold": "threshold",
}


def _bags(vocabulary: Vocabulary, texts: list[str]) -> list[tuple[int, ...]]:
    return [tuple(sorted(set(ids) - {UNKNOWN})) for ids in vocabulary.encode(texts)]


def _matrix(bags: list[tuple[int, ...]], width: int) -> csr_matrix:
    columns = np.fromiter(chain.from_iterable(bags), np.int32)
    starts = np.cumsum([0, *map(len, bags)], dtype=np.int32)
    return csr_matrix((np.ones(len(columns), np.float32), columns, starts), shape=(len(bags), width))


class _Forest(Model):
    def __init__(self, folder: Path) -> None:
        self._vocabulary = Vocabulary.load(folder)
        arrays = load_file(folder / _WEIGHTS)
        self._trees = []
        # scikit-learn itself saves trees only by pickling, which would run code on loading. It has no public way
        # to build a tree from arrays, and walking them in Python takes nearly four times as long.
        for number in range(TREES):
            values = arrays[f"{number}.values"]
            nodes = np.zeros(len(values), NODE_DTYPE)
            for field in _NODE_FIELDS:
                nodes[field] = arrays[f"{number}.{field}"]
            tree = Tree(len(self._vocabulary), np.array([values.shape[-1]]), 1)
            tree.__setstate__({"max_depth": len(nodes), "node_count": len(nodes), "nodes": nodes, "values": values})
            self._trees.append(tree)

    def encode(self, texts: list[str]) -> list[tuple[int, ...]]:
        return _bags(self._vocabulary, texts)

    def predict(self, inputs: list[tuple[int, ...]], draft: bool) -> Any:
        matrix = _matrix(inputs, len(self._vocabulary))
        return np.mean([tree.predict(matrix) for tree in self._trees], axis=0)


def train(dataset: Dataset, training: Training, device: str, folder: Path) -> None:
    vocabulary = Vocabulary.fit(dataset.rows.text, folder)
    labels = dataset.rows.label.to_numpy()
    rows = epoch_rows(labels, training, np.random.default_rng(training.seed))
    matrix = _matrix(_bags(vocabulary, list(dataset.rows.text)), len(vocabulary))[rows]
    forest = RandomForestClassifier(random_state=training.seed, warm_start=True)
    with progress(f"Training rf on {dataset.name}", TREES) as advance:
        for count in range(1, TREES + 1):
            forest.set_params(n_estimators=count).fit(matrix, labels[rows])
            advance(1)
    arrays: dict[str, Any] = {}
    for number, estimator in enumerate(forest.estimators_):
        tree = estimator.tree_
        arrays |= {f"{number}.{field}": getattr(tree, name).copy() for field, name in _NODE_FIELDS.items()}
        arrays[f"{number}.values"] = tree.value
    save_file(arrays, folder / _WEIGHTS)


def load(folder: Path, device: str) -> Model:
    return _Forest(folder)
