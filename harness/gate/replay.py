"""Reads an earlier run's examples.jsonl, for --replay."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ValidationError

from harness.attacks.search.result import ATTACKED, Outcome
from harness.data.dataset import Dataset, wording
from harness.errors import DataError

Recorded = dict[tuple[str, bool], set[str]]  # for each attacked text and its label, the edits of it that flipped


class _Line(BaseModel):
    text: str
    harmful: bool
    adversarial: str | None
    outcome: Outcome


def read_examples(path: Path) -> Recorded:
    recorded: Recorded = defaultdict(set)
    first: dict[tuple[str, bool], str] = {}  # near-copies count once, with the flips of all
    try:
        for number, raw in enumerate(path.read_text("utf-8-sig").split("\n"), start=1):  # noqa: B007
            if raw.strip() and (line := _Line.model_validate_json(raw)).outcome in ATTACKED:
                text = first.setdefault((wording(line.text), line.harmful), line.text)
                recorded[text, line.harmful].update(filter(None, [line.adversarial]))
    except ValidationError:
        raise DataError(f"Line {number} of {path} is not from an examples.jsonl that has its texts.") from None
    except (OSError, UnicodeDecodeError) as error:
        raise DataError(f"Cannot read {path} to replay it: {type(error).__name__}.") from None
    return recorded


def without(recorded: Recorded, families: Iterable[pd.Series]) -> Recorded:
    """Less the texts of these families."""
    originals = Dataset("replay", pd.DataFrame({"text": [text for text, _ in recorded]}, dtype="str")).families
    unwanted = {family for some in families for family in some}
    return {key: recorded[key] for key, family in zip(recorded, originals, strict=True) if family not in unwanted}
