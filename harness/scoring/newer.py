"""Lets transformers 4, which the extra `paper` installs, read a checkpoint that 5 saved.

transformers ignores keys that it does not know, and would run a newer major version's checkpoint wrongly without a
word. What cannot be translated is therefore refused.
"""

from pathlib import Path
from typing import Any

import transformers

from harness.scoring.config_files import read_config

_INSTALLED = int(transformers.__version__.partition(".")[0])
# Saved by transformers 5, each of these was seen to give the same scores under 4 when read as below.
_UNCHANGED = ("albert", "bert", "deberta-v2", "distilbert", "electra", "gpt2", "mpnet", "roberta", "xlm-roberta")
_ROTARY = ("llama", "mistral", "qwen2", "qwen3")


def config_overrides(folder: Path) -> dict[str, Any]:
    """The settings of config.json that the installed transformers knows by other names."""
    config = read_config(folder / "config.json")
    version, kind = config.get("transformers_version") or "0", config.get("model_type")
    if (major := int(version.partition(".")[0])) <= _INSTALLED:
        return {}
    if major == 5 and (overrides := _from_5(config)) is not None:
        return overrides
    remedy = "Install limegate without the extra `paper`" if major == 5 else "Export it to ONNX"
    raise ValueError(
        f"It was saved by transformers {version}, and the installed {transformers.__version__} may misread this "
        f"{kind} model. {remedy}, or serve it from its own environment and gate the URL."
    )


def _from_5(config: dict[str, Any]) -> dict[str, Any] | None:
    kind, rope = config.get("model_type"), config.get("rope_parameters") or {}
    if kind in _UNCHANGED:
        return {}
    if kind in _ROTARY and (_is_plain(rope) or rope.get("rope_type") == "llama3"):
        return {"rope_theta": rope["rope_theta"], "rope_scaling": None if _is_plain(rope) else rope}
    if kind == "modernbert" and rope and all(map(_is_plain, rope.values())):
        is_global = [layer == "full_attention" for layer in config["layer_types"]]
        period = [*is_global, True].index(True, 1)
        if is_global == [index % period == 0 for index in range(len(is_global))]:
            return {
                "global_attn_every_n_layers": period,
                "global_rope_theta": rope["full_attention"]["rope_theta"],
                "local_rope_theta": rope["sliding_attention"]["rope_theta"],
            }
    return None


def _is_plain(rope: dict[str, Any]) -> bool:
    return rope.keys() == {"rope_type", "rope_theta"} and rope["rope_type"] == "default"


def load_tokenizer(folder: Path, trust_remote_code: bool) -> Any:
    options = read_config(folder / "tokenizer_config.json")
    if _INSTALLED >= 5 or "backend" not in options:  # only 5 and later write this key
        return transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=trust_remote_code)
    # 4 cannot read the list that 5 writes as extra_special_tokens, and finds the same tokens among the added ones.
    if options["backend"] != "tokenizers":
        return transformers.AutoTokenizer.from_pretrained(
            folder, trust_remote_code=trust_remote_code, extra_special_tokens={}
        )
    # Under 5, tokenizer.json is the whole tokenizer. The classes of 4 would lay their own defaults over it.
    splitter = read_config(folder / "tokenizer.json").get("pre_tokenizer") or {}
    return transformers.PreTrainedTokenizerFast.from_pretrained(
        folder,
        extra_special_tokens={},
        add_prefix_space=splitter.get("add_prefix_space", False),
        model_input_names=options.get("model_input_names", ["input_ids", "attention_mask"]),
    )
