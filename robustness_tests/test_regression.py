"""The model is no worse than the one in production (--baseline), or than in an earlier run (--replay)."""

import pytest

from harness.gate.checks import Require
from harness.gate.findings import Comparison
from harness.gate.replay import Replay
from harness.settings import ModelSettings


@pytest.mark.check("baseline")
def test_no_worse_under_attack(attacked_beside_baseline: Comparison, policy: ModelSettings, require: Require) -> None:
    """Under this recipe, and under the flips found against either model, it gets about as many texts right."""
    require(attacked_beside_baseline.loses_at_most(policy.max_loss))


@pytest.mark.check("baseline")
def test_no_less_recall(harmful_beside_baseline: Comparison, policy: ModelSettings, require: Require) -> None:
    """It catches about as much unedited abuse."""
    require(harmful_beside_baseline.loses_at_most(policy.max_loss))


@pytest.mark.check("baseline")
def test_no_more_false_positives(benign_beside_baseline: Comparison, policy: ModelSettings, require: Require) -> None:
    """It lets about as much ordinary talk through."""
    require(benign_beside_baseline.loses_at_most(policy.max_loss))


@pytest.mark.check("replay")
def test_replay(replayed: list[Replay], policy: ModelSettings, require: Require) -> None:
    """The attacks that worked then are withstood, and the texts that were right then still are."""
    withstood = [side.ar.at_least(policy.min_ar) for side in replayed]
    require(*withstood, *(side.newly_wrong.at_most(policy.max_loss) for side in replayed))
