"""An earlier run's examples.jsonl as a quick regression check: no search, only its recorded texts."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ValidationError

from harness.attacks.result import ATTACKED, Outcome
from harness.data.dataset import Dataset, wording
from harness.errors import DataError
from harness.gate import policy
from harness.gate.bench import Bench
from harness.gate.checks import Figure
from harness.gate.clean import unit_of
from harness.gate.estimate import share
from harness.gate.shards import decisions
from harness.scoring.rows import trained_on

Recorded = dict[tuple[str, bool], set[str]]  # for each attacked text and its label, the edits of it that flipped


class _Line(BaseModel):
    text: str
    harmful: bool
    adversarial: str | None
    outcome: Outcome


@dataclass(frozen=True)
class Replay:
    """Of the harmful texts, or of the benign ones. Pooled, one side's holds would hide the other's flips."""

    ar: Figure  # worst-case Ar under the recorded attacks alone
    newly_wrong: Figure  # of the unedited texts that were right then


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


def replay(bench: Bench, recorded: Recorded) -> list[Replay]:
    """Without the texts that a model of this run has learnt from, which an earlier run may have drawn."""
    originals = Dataset("replay", pd.DataFrame({"text": [text for text, _ in recorded]}, dtype="str")).families
    learnt = {family for families in trained_on(bench.settings).values() for family in families}
    recorded = {key: recorded[key] for key, family in zip(recorded, originals, strict=True) if family not in learnt}
    texts = sorted({text for (original, _), flips in recorded.items() for text in (original, *flips)})
    flags, errors = decisions(bench, texts, "replay")
    flagged = dict(zip(texts, flags.tolist(), strict=True))

    def of_side(harmful: bool, suffix: str) -> Replay:
        cases = [(text, *flips) for (text, label), flips in recorded.items() if label == harmful and not errors]
        held = [all(flagged[text] == harmful for text in case) for case in cases]
        wrong = [flagged[case[0]] != harmful for case in cases]
        unit, remedy = unit_of(harmful), "replay a run with more --examples"
        return Replay(
            Figure(bench.name, policy.REPLAYED_AR + suffix, share(held), unit, remedy, errors),
            Figure(bench.name, policy.REPLAYED_WRONG + suffix, share(wrong), unit, remedy, errors),
        )

    sides = sorted({harmful for _, harmful in recorded} or {True}, reverse=True)
    return [of_side(harmful, suffix) for harmful, suffix in zip(sides, ("", " (benign)"), strict=False)]
