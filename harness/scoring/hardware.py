"""Makes any torch network fast on this machine: the device, half precision and oneDNN's matrix kernels."""

import copy
import platform
from typing import TypeVar

import torch
from torch import Tensor, nn

from harness.errors import SettingsError

Network = TypeVar("Network", bound=nn.Module)


def pick_device(name: str) -> torch.device:
    # cuDNN plans attention anew for each batch shape, which takes longer than the batch, and rounds float32 to TF32.
    torch.backends.cuda.enable_cudnn_sdp(False)
    torch.backends.cudnn.allow_tf32 = False
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise SettingsError(f"The device {name!r} is not available here. Try --device cpu.") from error


def half_precision(device: torch.device) -> torch.dtype | None:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has = torch.cpu.get_capabilities() if device.type == "cpu" else {}
        native = bool(has.get("avx512_bf16") or has.get("amx_bf16"))
    return torch.bfloat16 if native else None


class _PackedLinear(nn.Module):
    """A linear layer with its weights laid out once for oneDNN: twice torch's float32 speed on AMD."""

    def __init__(self, layer: nn.Linear, dtype: torch.dtype | None) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach().to(dtype), 256)
        self.bias = copy.deepcopy(layer.bias)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, "none", [], "")
        return result


def for_inference(
    network: Network, device: torch.device, dtype: torch.dtype | None = None, pack: bool = True
) -> Network:
    """A copy of the network that can only predict, at `dtype` or else its own precision."""
    pack = pack and device.type == "cpu" and platform.machine() in ("x86_64", "AMD64")
    layers = [layer for layer in network.modules() if pack and type(layer) is nn.Linear]
    # As deepcopy's memo, the packed layers take their originals' places, and no weight is held a third time.
    packed = {id(layer): _PackedLinear(layer, dtype) for layer in layers}
    return copy.deepcopy(network, packed).to(device=device, dtype=dtype).eval().requires_grad_(False)


def pad(inputs: list[tuple[int, ...]], value: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Token ids padded on the right to the longest, and each one's length."""
    lengths = [len(ids) for ids in inputs]
    width = max(*lengths, 1)
    rows = [ids + (value,) * (width - len(ids)) for ids in inputs]
    return torch.tensor(rows, device=device), torch.tensor(lengths, device=device)


def masked(inputs: list[tuple[int, ...]], pad_id: int | None, device: torch.device) -> dict[str, Tensor]:
    """The arguments of a Hugging Face network."""
    ids, lengths = pad(inputs, pad_id or 0, device)
    return {"input_ids": ids, "attention_mask": (torch.arange(ids.shape[1], device=device) < lengths[:, None]).long()}
