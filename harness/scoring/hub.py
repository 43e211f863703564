"""Finds Hugging Face checkpoints, without importing torch."""

from functools import cache
from pathlib import Path

from harness.cache import digest_files
from harness.errors import ModelError

_SETTINGS = ("*.json", "*.txt", "*.model", "*.py")
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # in order of preference


@cache
def checkpoint(name: str) -> Path:
    """The folder of a hub id, downloaded if need be, or the folder itself."""
    if (local := Path(name).expanduser()).is_dir():
        return local
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    try:
        for weights in _WEIGHTS:
            folder = Path(snapshot_download(name, allow_patterns=[*_SETTINGS, weights], ignore_patterns="*/*"))
            if any(folder.glob(weights)):
                return folder
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{name!r} is not a folder, and it cannot be fetched from the Hugging Face hub "
            f"({type(error).__name__}). Check the name and the network, and set HF_TOKEN for a private model."
        ) from error
    raise ModelError(f"{name!r} has no PyTorch weights on the hub.")


def checkpoint_digest(folder: Path) -> str:
    return digest_files(path for pattern in _SETTINGS + _WEIGHTS for path in folder.glob(pattern))
