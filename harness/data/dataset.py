"""A table of labelled texts, with seeded splits and samples."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import regex

from harness.cache import digest
from harness.data.scripts import scripts
from harness.text import URL_OR_MENTION

BINARY = ("benign", "harmful")
_NOISE = r"https?://\S+|\brt\b|@\w*|[\s!-/:-?\[-`{-~]+"
_ANY_NOISE = regex.compile(rf"{URL_OR_MENTION}|\brt\b|[\s\p{{P}}\p{{Cf}}$+<=>^`|~]")


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    label: int  # an index into the dataset's classes
    harmful: bool
    id: str | None = None


@dataclass(frozen=True)
class Dataset:
    """`rows` has a row per text: `text`, `label`, and where known `id`, `group`, `kinds`, `functionality`."""

    name: str
    rows: pd.DataFrame
    classes: tuple[str, ...] = BINARY
    harmful_classes: tuple[int, ...] = (1,)
    test_share: float = 0.2
    notes: tuple[str, ...] = ()  # what a reader of the verdict must know, such as rows left out
    draws_copies: bool = False  # for figures that are to be set beside published ones, which count every row

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def harmful(self) -> pd.Series:
        return self.rows.label.isin(self.harmful_classes)

    @cached_property
    def fingerprint(self) -> str:
        hashes = pd.util.hash_pandas_object(self.rows, index=False, categorize=False)
        return digest(self.classes, self.harmful_classes, len(self), int(hashes.sum()))

    @cached_property
    def families(self) -> pd.Series:
        """A number for each text that its copies share. Hardened models store these, so they never change."""
        return _hashes(gist(self.rows.text), seed="split")

    @cached_property
    def scripts(self) -> pd.Series:
        return scripts(self.rows.text)

    def where(self, keep: pd.Series) -> "Dataset":
        return replace(self, rows=self.rows[keep])

    def without(self, seen: pd.Series, source: str) -> "Dataset":
        """Without the rows that are marked, and with a note that counts them."""
        note = f"Left out {seen.sum():,} of {len(self):,} texts as also in {source}."
        return replace(self.where(~seen), notes=(*self.notes, note))

    def split(self) -> tuple["Dataset", "Dataset"]:
        """The training and test splits, stratified by class.

        No option moves the split, so no stored model has seen a test text. Copies of a text that differ only
        in case, punctuation, links or mentions, such as retweets, stay on one side.
        """
        family = self.families
        families = self.rows.label.groupby(family).agg(label="min", size="size")
        sizes = families.groupby("label")["size"]
        in_test = sizes.cumsum() - families["size"] < sizes.transform("sum") * self.test_share
        test = family.map(in_test)
        return self.where(~test), self.where(test)

    def draw(self, count: int, seed: int) -> list[Example]:
        """Up to `count` examples by a seeded hash of the text: a larger draw starts with the smaller one.

        Near-copies are one piece of evidence, so only the first is drawn.
        """
        drawn: dict[object, int] = {}
        shuffled = np.argsort(_hashes(self.rows.text, str(seed)).to_numpy())
        for row, text in zip(shuffled, self.rows.text.iloc[shuffled], strict=True):
            if len(drawn) == count:
                break
            drawn.setdefault(row if self.draws_copies else wording(text), row)
        order = list(drawn.values())
        rows = self.rows.iloc[order].filter(["text", "label", "id"]).assign(harmful=self.harmful.iloc[order])
        return [Example(**row) for row in rows.to_dict("records")]


def wording(text: str) -> str:
    """As `gist`, but in any script. That one is fixed, because hardened models store its hashes."""
    return str(_ANY_NOISE.sub("", text.casefold()) or text)


def gist(texts: pd.Series) -> pd.Series:
    """What is left of each text without its case, punctuation, links and mentions."""
    bare = texts.str.lower().str.replace(_NOISE, "", regex=True)
    return bare.where(bare != "", texts)


def among(texts: pd.Series, others: pd.Series) -> pd.Series:
    # With Arrow's strings, isin loops over `others` in Python.
    return gist(texts).astype(object).isin(gist(others).astype(object))


def _hashes(texts: pd.Series, seed: str) -> pd.Series:
    return pd.util.hash_pandas_object(texts, index=False, hash_key=digest(seed)[:16], categorize=False)
