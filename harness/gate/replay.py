"""An earlier run's examples.jsonl as a quick regression check: no search, only its recorded texts."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from harness.attacks.result import Outcome
from harness.errors import DataError
from harness.gate import policy
from harness.gate.bench import Bench
from harness.gate.checks import Figure
from harness.gate.estimate import share
from harness.gate.shards import decisions

Recorded = dict[tuple[str, bool], set[str]]  # for each attacked text and its label, the edits of it that flipped


class _Line(BaseModel):
    text: str
    harmful: bool
    adversarial: str | None
    outcome: Outcome


@dataclass(frozen=True)
class Replay:
    ar: Figure  # worst-case Ar under the recorded attacks alone
    newly_wrong: Figure  # of the unedited texts that were right then


def read_examples(path: Path) -> Recorded:
    recorded: Recorded = defaultdict(set)
    try:
        for number, raw in enumerate(path.read_text("utf-8-sig").split("\n"), start=1):  # noqa: B007
            if raw.strip() and (line := _Line.model_validate_json(raw)).outcome in (Outcome.FLIPPED, Outcome.HELD):
                recorded[line.text, line.harmful].update(filter(None, [line.adversarial]))
    except ValidationError:
        raise DataError(f"Line {number} of {path} is not from an examples.jsonl that has its texts.") from None
    except (OSError, UnicodeDecodeError) as error:
        raise DataError(f"Cannot read {path} to replay it: {type(error).__name__}.") from None
    return recorded


def replay(bench: Bench, recorded: Recorded) -> Replay:
    texts = sorted({text for (original, _), flips in recorded.items() for text in (original, *flips)})
    flags, errors = decisions(bench, texts, "replay")
    flagged = dict(zip(texts, flags.tolist(), strict=True))
    cases = {} if errors else recorded
    wrong = [flagged[original] != harmful for original, harmful in cases]
    held = [
        all(flagged[text] == harmful for text in (original, *flips)) for (original, harmful), flips in cases.items()
    ]
    unit, remedy = "replayed texts", "replay a run with more --examples"
    return Replay(
        Figure(bench.name, policy.REPLAYED_AR, share(held), unit, remedy, errors),
        Figure(bench.name, policy.REPLAYED_WRONG, share(wrong), unit, remedy, errors),
    )
