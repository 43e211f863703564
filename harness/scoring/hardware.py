"""Makes any torch network fast on this machine: the device, half precision and oneDNN's matrix kernels."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from operator import attrgetter
from typing import TypeVar

import torch
from torch import Tensor, nn

from harness.errors import SettingsError
from harness.scoring.packing import packed_layers
from harness.scoring.scopes import quiet_log, shared_scope

Network = TypeVar("Network", bound=nn.Module)


def pick_device(name: str) -> torch.device:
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
        native = device.type == "cpu" and _cpu_has_bfloat16()
    return torch.bfloat16 if native else None


def _cpu_has_bfloat16() -> bool:
    if hasattr(torch.cpu, "get_capabilities"):
        has = torch.cpu.get_capabilities()
        return bool(has.get("avx512_bf16") or has.get("amx_bf16"))
    # Older releases tell only through a private function.
    return hasattr(torch.cpu, "_is_avx512_bf16_supported") and torch.cpu._is_avx512_bf16_supported()


@contextmanager
def inference() -> Iterator[None]:
    """For running a network: no gradients, no advice in the log, and cuDNN set as limegate needs it."""
    with torch.inference_mode(), quiet_log(), cudnn_settings():
        yield


@contextmanager
def cudnn_settings() -> Iterator[None]:
    """cuDNN plans attention anew for each batch shape, which takes longer than the batch, and rounds to TF32."""
    with _changed_cudnn() if torch.cuda.is_initialized() else nullcontext():
        yield


@shared_scope
def _changed_cudnn() -> Iterator[None]:
    cuda, cudnn = torch.backends.cuda, torch.backends.cudnn
    with ExitStack() as undo:
        undo.callback(cuda.enable_cudnn_sdp, cuda.cudnn_sdp_enabled())
        cuda.enable_cudnn_sdp(False)
        try:
            undo.callback(setattr, cudnn, "allow_tf32", cudnn.allow_tf32)
            cudnn.allow_tf32 = False
        except RuntimeError:  # torch refuses to read that flag once the user has set the newer ones
            for operation in attrgetter("conv", "rnn")(cudnn):
                undo.callback(setattr, operation, "fp32_precision", operation.fp32_precision)
                operation.fp32_precision = "ieee"
        yield


def for_inference(
    network: Network, device: torch.device, dtype: torch.dtype | None = None, pack: bool = True
) -> Network:
    """A copy of the network that can only predict, at `dtype` or else its own precision."""
    packed = packed_layers(network, dtype) if pack and device.type == "cpu" else {}
    # As deepcopy's memo, the packed layers take their originals' places, and no weight is held a third time.
    return copy.deepcopy(network, packed).to(device=device, dtype=dtype).eval().requires_grad_(False)


def pad(inputs: Sequence[tuple[int, ...]], value: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Token ids padded on the right to the longest, and each one's length."""
    lengths = [len(ids) for ids in inputs]
    width = max(*lengths, 1)
    rows = [ids + (value,) * (width - len(ids)) for ids in inputs]
    return torch.tensor(rows, device=device), torch.tensor(lengths, device=device)
