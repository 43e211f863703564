"""What a checkpoint's config.json says of its inputs and outputs. The PyTorch and ONNX adapters read it alike."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# These count positions from the padding id plus one, so the table's first rows are never used.
_ROBERTA_FAMILY = {
    *("camembert", "data2vec-text", "esm", "ibert", "longformer", "luke", "markuplm", "mpnet", "roberta"),
    *("roberta-prelayernorm", "xlm-roberta", "xlm-roberta-xl", "xmod"),
}
_UNLIMITED = 1e9  # a tokenizer with no limit states a huge one
_USUAL_LENGTH = 512


def read_config(file: Path) -> dict[str, Any]:
    """A settings file's keys, or none if there is no such file."""
    return dict(json.loads(file.read_bytes())) if file.is_file() else {}


def label_names(config: Mapping[str, Any]) -> tuple[str, ...]:
    unnamed = {index: f"LABEL_{index}" for index in range(config.get("num_labels", 2))}  # as transformers fills it in
    names = {int(index): str(name) for index, name in (config.get("id2label") or unnamed).items()}
    if sorted(names) != list(range(len(names))):
        raise ValueError(f"Its id2label must number the outputs from 0, but has {sorted(names)}.")
    return tuple(names[index] for index in sorted(names))


def is_multi_label(config: Mapping[str, Any], asked: bool) -> bool:
    """Whether each logit gets a sigmoid of its own."""
    if config.get("problem_type") == "regression" and not asked:
        raise ValueError(
            "Its problem_type is regression, so its outputs have a scale of their own. If they are logits, use "
            "--multi-label. Otherwise gate a py: function that turns them into scores from 0 to 1."
        )
    return asked or config.get("problem_type") == "multi_label_classification"


def token_limit(config: Mapping[str, Any], wanted: float | None) -> int:
    """Where texts are cut: at the length that the settings or the tokenizer want, if there are so many positions."""
    positions = config.get("max_position_embeddings") or config.get("n_positions") or 0  # XLNet has -1
    if config.get("model_type") in _ROBERTA_FAMILY or positions == 514:  # that size marks a RoBERTa with its own code
        padding = config.get("pad_token_id")
        positions -= 2 if padding is None else padding + 1
    return int(min((limit for limit in (wanted, positions) if limit and 0 < limit < _UNLIMITED), default=_USUAL_LENGTH))
