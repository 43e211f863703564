"""Work that an architecture does and a classifier does not need. Each is checked when a model loads."""

from typing import Any

from torch import nn

# The last step before the final feed-forward block, in DistilBERT and in the BERT family.
_BEFORE_FEED_FORWARD = ("sa_layer_norm", "attention.output.LayerNorm")


def add_shortcuts(network: nn.Module) -> None:
    modules = dict(network.named_modules())
    # Most heads read only the first token, so the last feed-forward block need not run on the others.
    for norm in [module for name, module in modules.items() if name.endswith(_BEFORE_FEED_FORWARD)][-1:]:
        norm.register_forward_hook(lambda _module, _inputs, states: states[:, :1])
    for module in modules.values():
        if type(module).__name__ == "DisentangledSelfAttention" and hasattr(module, "pos_ebd_size"):
            module.register_forward_pre_hook(_only_distances_that_occur, with_kwargs=True)


def _only_distances_that_occur(attention: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """DeBERTa scores 512 relative distances for each token, even in a text of five."""
    table = kwargs["rel_embeddings"]
    middle = len(table) // 2
    attention.pos_ebd_size = reach = min(middle, args[0].shape[1])
    return args, kwargs | {"rel_embeddings": table[middle - reach : middle + reach]}
