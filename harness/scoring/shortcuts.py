"""Work that an architecture does and a classifier does not need. Each is checked when a model loads."""

from typing import Any

from harness.scoring.unpadded import FAMILY, Unpadded


def add_shortcuts(network: Any) -> None:
    if network.config.model_type in FAMILY and network.device.type == "cpu":  # a GPU prefers few, large kernels
        setattr(network, network.base_model_prefix, Unpadded(network.base_model))
    for module in network.modules():
        if type(module).__name__ == "DisentangledSelfAttention" and hasattr(module, "pos_ebd_size"):
            module.register_forward_pre_hook(_only_distances_that_occur, with_kwargs=True)


def _only_distances_that_occur(attention: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """DeBERTa scores 512 relative distances for each token, even in a text of five."""
    table = kwargs["rel_embeddings"]
    middle = len(table) // 2
    attention.pos_ebd_size = reach = min(middle, args[0].shape[1])
    return args, kwargs | {"rel_embeddings": table[middle - reach : middle + reach]}
