"""What is kept between runs, under a hash of everything that affects it."""

import gzip
import hashlib
import json
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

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
# Those that can change a score or a candidate.
LIBRARIES = (
    *("limegate", "numpy", "torch", "transformers", "tokenizers", "onnxruntime", "scikit-learn", "textattack"),
    *("lime", "lemminflect", "nltk", "pyspellchecker", "confusable-homoglyphs", "regex"),
)
_KEY = re.compile(r"\.?([0-9a-f]{64}|[\w.-]+-[0-9a-f]{16})(\.|$)")  # how the name of a store's entry starts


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
def source_digest(package: str) -> str:
    """A hash of a package's source files: what other code made is not reused."""
    return digest_files(Path(str(files(package))).rglob("*.py"))


def library_versions() -> dict[str, str | None]:
    """None for a library of an extra that is not installed."""
    found: dict[str, str | None] = dict.fromkeys(LIBRARIES)
    for name in LIBRARIES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


@cache
def code_version() -> str:
    return digest(source_digest("harness"), source_digest("harness.models"), library_versions())


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LimegateError(f"Cannot write to {folder}: {error.strerror or error}.") from error


def write_atomically(path: Path, content: bytes) -> None:
    """A reader, or a run that is killed, sees the old content or the new, never a part."""
    partial = path.with_name(f".{path.name}.{uuid4().hex}")
    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def keep_from_git(folder: Path, patterns: Iterable[str]) -> None:
    """Only our own files, since the folder may hold others. A .gitignore that is there keeps its lines."""
    path = folder / ".gitignore"
    with writing(folder):
        theirs = path.read_bytes() if path.exists() else b"/.gitignore\n"
        if missing := [line for line in map(str.encode, patterns) if line not in theirs.splitlines()]:
            write_atomically(
                path, b"\n".join([theirs.rstrip(), b"# limegate's files hold abusive texts.", *missing, b""])
            )


def _read(path: Path, shape: TypeAdapter[T]) -> T:
    return shape.validate_json(gzip.decompress(path.read_bytes()))


class Store:
    """A folder that several runs can share. Each entry is made once, under its own lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with writing(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # entries hold users' texts

    def _lock(self, key: str) -> AbstractContextManager[object]:
        with writing(self.folder):
            return FileLock(self.folder / f"{key}.lock").acquire(poll_interval=0.005)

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

    def rename(self, old: str, new: str) -> None:
        """Moves a stored folder, if there is one, to a key that has none."""
        with self._lock(new), writing(self.folder):
            if (self.folder / f"{old}.sha256").exists() and not (self.folder / new).exists():
                for ending in ("", ".sha256"):
                    with suppress(FileNotFoundError):
                        (self.folder / f"{old}{ending}").rename(self.folder / f"{new}{ending}")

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
    found = Store(cache_dir() / name)
    keep_from_git(found.folder, ["/*.json.gz"])  # CI jobs often keep the cache in the repository
    return found


def entries(part: str) -> list[Path]:
    """What a store has put into a part of the cache. LIMEGATE_CACHE_DIR may name a folder with other files."""
    return [path for path in (cache_dir() / part).glob("*") if _KEY.match(path.name)]
