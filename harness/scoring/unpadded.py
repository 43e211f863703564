"""The encoder of the BERT family without the work that a classifier does not need.

No layer sees padding, and the last one computes only each text's first token, which is all that the head reads.
"""

from itertools import groupby
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutputWithPooling

# Query, key, value, their output and its norm; then the feed-forward block's widening, activation, narrowing and norm.
_DISTILBERT = attrgetter(
    *("attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin", "sa_layer_norm"),
    *("ffn.lin1", "ffn.activation", "ffn.lin2", "output_layer_norm"),
)
_BERT = attrgetter(
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "intermediate.intermediate_act_fn", "output.dense", "output.LayerNorm"),
)
FAMILY = {"distilbert": _DISTILBERT} | dict.fromkeys(("bert", "roberta", "xlm-roberta", "camembert", "electra"), _BERT)
_ROW_STEP = 16  # oneDNN compiles and keeps a kernel for each number of rows


class Unpadded(nn.Module):
    """Stands in for a classifier's base model."""

    def __init__(self, base: Any) -> None:
        super().__init__()
        self.base, self._heads = base, base.config.num_attention_heads
        stack = getattr(base, "encoder", None) or base.transformer
        self._layers = [FAMILY[base.config.model_type](layer) for layer in stack.layer]

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **_: Any) -> BaseModelOutputWithPooling:
        lengths = attention_mask.sum(dim=1)
        runs = [(len(list(texts)), length) for length, texts in groupby(lengths.tolist())]
        states = _filled_up(self.base.embeddings(input_ids)[attention_mask.bool()])
        for layer in self._layers:
            query, key, value, output, norm, widen, activation, narrow, last_norm = layer
            keys, values, last = key(states), value(states), layer is self._layers[-1]
            if last:
                states = _filled_up(states[lengths.cumsum(0) - lengths])
            states = norm(output(self._attend(query(states), keys, values, runs, last)).add_(states))
            states = last_norm(narrow(activation(widen(states))).add_(states))
        first: Any = states[: len(lengths), None]
        pooler = getattr(self.base, "pooler", None)
        return BaseModelOutputWithPooling(first, pooler(first) if pooler else None)

    def _attend(self, queries: Tensor, keys: Tensor, values: Tensor, runs: list[tuple[int, int]], last: bool) -> Tensor:
        """Texts of one length lie together, so each run is a batch that needs no mask."""
        result = torch.zeros_like(queries)
        tables = [table.unflatten(1, (self._heads, -1)) for table in (queries.float(), keys.float(), values.float())]
        asked = read = 0
        for count, length in runs:
            asking, reading = slice(asked, asked + count * (1 if last else length)), slice(read, read + count * length)
            parts = (
                table[rows].unflatten(0, (count, -1)).transpose(1, 2)
                for table, rows in zip(tables, (asking, reading, reading), strict=True)
            )
            result[asking] = nn.functional.scaled_dot_product_attention(*parts).transpose(1, 2).flatten(2).flatten(0, 1)
            asked, read = asking.stop, reading.stop
        return result


def _filled_up(rows: Tensor) -> Tensor:
    return nn.functional.pad(rows, (0, 0, 0, -len(rows) % _ROW_STEP))
