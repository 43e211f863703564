"""The datasets that have a name: the bundled starter set, and public ones from their publishers."""

import html
import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from harness.cache import cache_dir
from harness.data.contents import refuse_lfs_pointer
from harness.data.dataset import BINARY, Dataset
from harness.errors import DataError


@dataclass(frozen=True)
class Download:
    path: str  # below LIMEGATE_DATA_DIR and below the cache
    url: str
    sha256: str | None

    def fetch(self) -> Path:
        if local := local_copy(self.path):
            return local
        import pooch

        target = cache_dir() / "datasets" / self.path
        pooch.get_logger().setLevel("WARNING")
        try:
            return Path(pooch.retrieve(self.url, self.sha256, target.name, target.parent))
        except (OSError, ValueError) as error:
            raise DataError(
                f"Cannot download {self.url} ({type(error).__name__}). Save that file as {self.path} in a "
                "folder of your own, and name the folder in LIMEGATE_DATA_DIR."
            ) from error


DAVIDSON = Download(
    "davidson/labeled_data.csv",
    "https://raw.githubusercontent.com/t-davidson/hate-speech-and-offensive-language/"
    "cb50f7e9eb855a99abc51423bf40df0e26d6fe30/data/labeled_data.csv",
    "fcb8bc7c68120ae4af04a5b9acd58585513ede11e1548ebf36a5c2040b6f6281",
)
MHS = Download(
    "mhs/measuring-hate-speech.parquet",
    "https://huggingface.co/datasets/ucberkeley-dlab/measuring-hate-speech/resolve/main/measuring-hate-speech.parquet",
    None,
)
HATECHECK = Download(
    "hatecheck/test_suite_cases.csv",
    "https://raw.githubusercontent.com/paul-rottger/hatecheck-data/"
    "d84302298ceeb34f4b0dde2d8a1f4932c2caa612/test_suite_cases.csv",
    "ecf0dc1e93fccc90b6f880e632b19e635c0f0a68b3157915a9e20b6938f121cf",
)
MHS_SAMPLES = ("mhs/comments_scored.csv", "mhs/sample_rows.parquet")
MHS_COMMENTS = 39_565


def local_copy(path: str) -> Path | None:
    folder = os.environ.get("LIMEGATE_DATA_DIR")
    return Path(folder, path) if folder and Path(folder, path).is_file() else None


def _read(path: Path, columns: list[str]) -> pd.DataFrame:
    refuse_lfs_pointer(path)
    try:
        if path.suffix == ".parquet":
            return pd.read_parquet(path, columns=columns)
        return pd.read_csv(path, usecols=columns, keep_default_na=False)
    except ValueError as error:
        raise DataError(f"{path} is not the published file: it should have the columns {columns}.") from error


def starter() -> Dataset:
    folder = Path(__file__).with_name("starter")
    rows = [
        (text, label)
        for label, name in enumerate(BINARY)
        for text in (folder / f"{name}.txt").read_text("utf-8").splitlines()
    ]
    note = "starter is a model-written, model-labelled demonstration set. Gate a real model on real data."
    return Dataset("starter", pd.DataFrame(rows, columns=["text", "label"]), test_share=0.3, notes=(note,))


def davidson() -> Dataset:
    table = _read(DAVIDSON.fetch(), ["tweet", "class"])
    # The file has emoji and "&" as HTML entities, which a moderator would never be sent.
    rows = pd.DataFrame({"text": table.tweet.map(html.unescape), "label": table["class"]})
    return Dataset("davidson", rows.drop_duplicates("text"), ("hate", "offensive", "neither"), (0, 1))


def mhs_rows(path: Path) -> pd.DataFrame:
    """A comment is repeated once per annotator, with the same score."""
    table = _read(path, ["text", "hate_speech_score"])
    return pd.DataFrame({"text": table.text, "label": (table.hate_speech_score > 0.5).astype(int)})


def mhs() -> Dataset:
    path = next(filter(None, map(local_copy, (MHS.path, *MHS_SAMPLES))), None) or MHS.fetch()
    rows = mhs_rows(path).drop_duplicates("text")
    sample = f"mhs was read from the sample {path.name}: {len(rows):,} of its {MHS_COMMENTS:,} comments."
    return Dataset("mhs", rows, notes=(sample,) if f"mhs/{path.name}" in MHS_SAMPLES else ())


def hatecheck() -> Dataset:
    table = _read(HATECHECK.fetch(), ["test_case", "label_gold", "case_id", "target_ident", "functionality"])
    rows = {
        "text": table.test_case.str.strip(),
        "label": (table.label_gold == "hateful").astype(int),
        "id": table.case_id.astype(str),
        "group": table.target_ident,
        "functionality": table.functionality,
    }
    return Dataset("hatecheck", pd.DataFrame(rows).drop_duplicates("text"))


NAMED = {"starter": starter, "davidson": davidson, "mhs": mhs, "hatecheck": hatecheck}
