"""Linear layers on oneDNN with packed weights: twice torch's float32 speed on AMD.

The operators are private to torch, so they are used only where they are seen to work.
"""

import copy
import platform
from contextlib import suppress

import torch
from torch import Tensor, nn

_USUAL_ROWS = 256  # oneDNN chooses a layout for this many, and takes any number


class PackedLinear(nn.Module):
    def __init__(self, layer: nn.Linear, dtype: torch.dtype | None) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach().to(dtype), _USUAL_ROWS)
        self.bias = copy.deepcopy(layer.bias)
        self.to(dtype=dtype)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, "none", [], "")
        return result


def packed_layers(network: nn.Module, dtype: torch.dtype | None) -> dict[int, nn.Module]:
    """A stand-in for each linear layer by its `id`, or none if an operator is missing, raises or miscalculates."""
    if platform.machine() not in ("x86_64", "AMD64"):
        return {}
    layers = [layer for layer in network.modules() if type(layer) is nn.Linear]
    with suppress(Exception):  # a private operator promises no class of error
        pairs = [(layer, PackedLinear(layer, dtype)) for layer in layers]
        if all(_agree(layer, packed) for layer, packed in pairs):
            return {id(layer): packed for layer, packed in pairs}
    return {}


@torch.no_grad()
def _agree(layer: nn.Linear, packed: PackedLinear) -> bool:
    dtype = packed.weight.dtype
    rows = torch.randn(2, 3, layer.in_features, generator=torch.Generator().manual_seed(0)).to(dtype)
    expected, found = copy.deepcopy(layer).to(dtype)(rows), packed(rows)
    # The two sum in different orders, and a half precision may round the result either way.
    tolerance = max(1e-5, 2 * torch.finfo(dtype).eps) * expected.abs().max()
    return bool((found.shape, found.dtype) == (expected.shape, dtype) and (found - expected).abs().max() <= tolerance)
