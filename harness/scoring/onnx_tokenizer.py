"""The tokenizer beside an ONNX export, set up as transformers would set it up, which would take torch to import."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, normalizers, pre_tokenizers

from harness.scoring.batching import Tokens, segment_ids, tokens

# Keys of tokenizer_config.json that transformers lays over tokenizer.json, and their names there.
_BERT_OPTIONS = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}


class ExportTokenizer:
    def __init__(self, file: Path, options: dict[str, Any], config: dict[str, Any], max_length: int) -> None:
        self._tokenizer = tokenizer = Tokenizer.from_file(str(file))
        padding, truncation = tokenizer.padding or {}, tokenizer.truncation or {}
        usual_side = "left" if config.get("model_type") == "xlnet" else "right"
        self._pads_left = options.get("padding_side", padding.get("direction", usual_side)) == "left"
        # A decoder finds the end of a text by the config's padding id, whichever the tokenizer has.
        own = options.get("pad_token") or ""
        choices = config.get("pad_token_id"), tokenizer.token_to_id(own if isinstance(own, str) else own["content"]), 0
        self._pad: int = next(choice for choice in choices if choice is not None and choice >= 0)
        tokenizer.no_padding()
        side = options.get("truncation_side", truncation.get("direction", "right"))
        tokenizer.enable_truncation(max_length, direction=side)
        tokenizer.encode_special_tokens = options.get("split_special_tokens", False)
        if isinstance(tokenizer.normalizer, normalizers.BertNormalizer):
            for key in _BERT_OPTIONS.keys() & options.keys():
                setattr(tokenizer.normalizer, _BERT_OPTIONS[key], options[key])
        if isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel) and options.get("add_prefix_space"):
            tokenizer.pre_tokenizer.add_prefix_space = True

    def encode(self, texts: list[str]) -> list[Tokens]:
        return [tokens(row.ids, row.type_ids, self._pad) for row in self._tokenizer.encode_batch_fast(texts)]

    def arrays(self, batch: list[Tokens], fixed_width: int | None) -> dict[str, NDArray[Any]]:
        """A graph's inputs. Padding on the left moves positions, so only a graph of fixed width is served so."""
        width = fixed_width or max(map(len, batch))
        lengths = np.array([[len(row)] for row in batch])
        known = {
            "input_ids": np.array([row + (self._pad,) * (width - len(row)) for row in batch]),
            "attention_mask": np.arange(width) < lengths,
            "token_type_ids": np.array(segment_ids(batch, width)),
        }
        if fixed_width and self._pads_left:
            rotated = (np.arange(width) + lengths) % width
            return {name: np.take_along_axis(table, rotated, axis=1) for name, table in known.items()}
        return known
