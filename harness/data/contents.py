"""What a file holds, as bytes and as text."""

import io
import logging
from pathlib import Path
from typing import TextIO

import pyarrow as pa
from bs4 import UnicodeDammit
from charset_normalizer.constant import CHARDET_CORRESPONDENCE, IANA_SUPPORTED

from harness.errors import DataError

MAX_FILE_BYTES = 2_000_000_000
_PACKED = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"

# The library's guess is sound for other alphabets, so such files can be refused. Any other guess is ignored, which
# leaves Windows-1252: the library takes many files in that code page for one with different accents.
_RECOGNISED = {"utf_8", "cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "mac_cyrillic", "mac_greek"}
_RECOGNISED |= {"cp874", "cp932", "cp949", "gb18030", "big5"}
_IGNORED = [CHARDET_CORRESPONDENCE.get(name, name) for name in IANA_SUPPORTED if name not in _RECOGNISED]
_ENCODING_NOTES = {
    "utf-8": (),
    **dict.fromkeys(("utf-16le", "utf-16be"), ("The file was read as UTF-16.",)),
    "windows-1252": (
        "The file is not valid UTF-8, so it was read as Windows-1252. If it has another encoding or a damaged byte, "
        "its accents and symbols were misread. To be sure, save it as UTF-8.",
    ),
}
UNKNOWN_ENCODING = (
    'The file is damaged, or is not in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 (in Excel, "CSV UTF-8").'
)

logging.getLogger("bs4.dammit").setLevel("ERROR")  # it warns of replaced characters, in a copy that is not used


def ending(path: Path) -> str:
    """The ending that tells the format: ".csv" for both data.csv and data.csv.gz."""
    return (Path(path.stem) if path.suffix.lower() in _PACKED else path).suffix.lower()


def refuse_lfs_pointer(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
            raise DataError(
                f"{path} is a Git LFS pointer, and the data that it stands for has not been fetched. "
                "Run `git lfs pull`, or in GitHub Actions give actions/checkout the option `lfs: true`."
            )


def read_bytes(path: Path) -> bytes:
    """The whole file, unpacked if its name says that it is compressed."""
    limit = f"the limit of {MAX_FILE_BYTES / 1e9:g} GB. Use a sample of it."
    if path.stat().st_size > MAX_FILE_BYTES:
        raise DataError(f"The file is over {limit}")
    refuse_lfs_pointer(path)
    if not (compression := _PACKED.get(path.suffix.lower())):
        return path.read_bytes()
    with pa.input_stream(path, compression) as stream:
        data: bytes = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise DataError(f"Unpacked, the file is over {limit}")
    return data


def as_text(data: bytes, notes: list[str]) -> TextIO:
    """Decodes strictly. A byte order mark decides, and valid UTF-8 is never taken for anything else."""
    found = UnicodeDammit(data, user_encodings=["utf-8"], exclude_encodings=_IGNORED)
    encoding = (found.detector.sniffed_encoding or found.original_encoding or "").lower()
    if encoding not in _ENCODING_NOTES:
        raise DataError(UNKNOWN_ENCODING)
    notes.extend(_ENCODING_NOTES[encoding])
    return io.TextIOWrapper(io.BytesIO(found.markup), encoding)
