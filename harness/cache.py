"""What is kept between runs, under a hash of everything that affects it."""

import gzip
import hashlib
import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from platformdirs import user_cache_path
from pydantic import TypeAdapter, ValidationError

from harness.errors import LimegateError

T = TypeVar("T")

PARTS = {
    "results": "scores, explanations and attacks, with the texts",
    "candidates": "synonyms and paraphrases, shared by all models",
    "models": "rf, cnn, lstm and bert, as trained here",
    "datasets": "downloads",
}


def cache_dir() -> Path:
    return Path(os.environ.get("LIMEGATE_CACHE_DIR") or user_cache_path("limegate"))


def digest(*parts: Any) -> str:
    """A stable hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def digest_files(paths: Iterable[Path]) -> str:
    """A hash of the files' contents, wherever they lie."""
    hashes = []
    for path in sorted(paths):
        with path.open("rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(hashes)


@cache
def source_digest(folder: str) -> str:
    """A hash of the source files in a folder: results made by other code are not reused."""
    return digest_files(Path(folder).rglob("*.py"))


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LimegateError(f"Cannot write to {folder}: {error.strerror or error}.") from error


def write_atomically(path: Path, content: bytes) -> None:
    """A reader, or a run that is killed, sees the old content or the new, never a part."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _read(path: Path, shape: TypeAdapter[T]) -> T:
    return shape.validate_json(gzip.decompress(path.read_bytes()))


class Store:
    """A folder that several runs can share. Each entry is made once, under its own lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with writing(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # entries hold users' texts

    def _lock(self, key: str) -> FileLock:
        return FileLock(self.folder / f"{key}.lock")

    def value(
        self, key: str, shape: TypeAdapter[T], make: Callable[[], T], keep: Callable[[T], bool] | None = None
    ) -> T:
        """The stored value, made now if it is missing or fails gzip's checksum."""
        path = self.folder / f"{key}.json.gz"
        with self._lock(key):
            with suppress(OSError, EOFError, zlib.error, ValidationError):
                return _read(path, shape)
            value = make()
            if keep is None or keep(value):
                write_atomically(path, gzip.compress(shape.dump_json(value), compresslevel=1))
            return value

    def values(self, shape: TypeAdapter[T]) -> list[T]:
        return [_read(path, shape) for path in sorted(self.folder.glob("*.json.gz"))]

    def files(self, key: str, make: Callable[[Path], None]) -> tuple[Path, str]:
        """A stored folder and the hash of its files, made now if it is missing or has changed."""
        folder, seal = self.folder / key, self.folder / f"{key}.sha256"
        with self._lock(key):
            with suppress(OSError):
                if seal.read_bytes() == (checksum := digest_files(folder.iterdir())).encode():
                    return folder, checksum
            with writing(self.folder), tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                (made := Path(scratch, key)).mkdir()
                make(made)
                shutil.rmtree(folder, ignore_errors=True)
                made.rename(folder)
            checksum = digest_files(folder.iterdir())
            write_atomically(seal, checksum.encode())
            return folder, checksum


def store(name: str) -> Store:
    return Store(cache_dir() / name)
