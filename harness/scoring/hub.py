"""Finds Hugging Face checkpoints and hashes their files, without importing torch."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from harness.cache import digest, digest_files
from harness.errors import ModelError
from harness.scoring.scopes import quiet_downloads

_TOKENIZERS = ("*.txt", "*.model", "*.model.v*", "*.codes", "*.spm", "*.tokenizer", "*.tiktoken", "*.jinja")
_SETTINGS = ("*.json", "*.py", *_TOKENIZERS)
_LORA = ("adapter_model.safetensors", "adapter_model.bin")
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # in order of preference


def checkpoint(name: str, revision: str | None = None) -> Path:
    """The folder of a hub id, downloaded if need be, or the folder itself."""
    if (local := Path(name).expanduser()).is_dir():
        return local.resolve()  # the working directory or a link may change before its weights are read
    try:
        for weights in _WEIGHTS:
            wanted = [*_SETTINGS, *_LORA, weights]
            with quiet_downloads():
                from huggingface_hub import snapshot_download

                folder = Path(snapshot_download(name, revision=revision, allow_patterns=wanted, ignore_patterns="*/*"))
            if any(folder.glob(weights)):
                return folder
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{name!r} is not a folder, and it cannot be fetched from the Hugging Face hub "
            f"({type(error).__name__}). Check the name and the network, and set HF_TOKEN for a private model."
        ) from error
    if _matching(folder, _LORA):
        return folder
    raise ModelError(f"{name!r} has no PyTorch weights on the hub.")


def lora_base(folder: Path) -> Path | None:
    """The checkpoint that a LoRA adapter changes, or None if the folder holds no adapter."""
    if not _matching(folder, ("adapter_config.json", *_LORA)):
        return None
    if _matching(folder, _WEIGHTS):
        raise ModelError(
            f"{folder} holds both a LoRA adapter and full weights. Which of them transformers runs depends on "
            "what is installed, so keep only those that you deploy."
        )
    described = json.loads((folder / "adapter_config.json").read_bytes())
    if not (name := described.get("base_model_name_or_path")):
        raise ModelError(f"The LoRA adapter in {folder} does not name its base_model_name_or_path.")
    base = checkpoint(name, described.get("revision"))
    if _matching(base, _LORA):
        raise ModelError(f"The base of the LoRA adapter in {folder} holds an adapter too. Merge that one first.")
    return base


def checkpoint_digest(folder: Path, base: Path | None = None) -> str:
    """A hash of every file that may decide the scores, with those of a LoRA adapter's base, if need be found now."""
    own = present_digest(_matching(folder, (*_SETTINGS, *_LORA, *_WEIGHTS, "*.safetensors")))
    return digest(own, checkpoint_digest(base)) if (base := base or lora_base(folder)) else own


def present_digest(files: Iterable[Path]) -> str:
    """A hash of the files as they are now. Asking again costs nothing unless one was written to."""
    stats = {file.absolute(): file.stat() for file in files}
    return _digest(frozenset((file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in stats.items()))


@cache
def _digest(stamped: frozenset[tuple[Path, int, int, int]]) -> str:
    return digest_files(file for file, *_ in stamped)


def _matching(folder: Path, patterns: Iterable[str]) -> set[Path]:
    return {path for pattern in patterns for path in folder.glob(pattern) if path.is_file()}
