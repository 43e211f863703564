"""A good average does not hide a group that the model fails."""

import pytest

from harness.gate.checks import Require
from harness.gate.evaluation import Evaluation
from harness.gate.findings import Group
from harness.gate.groups import functional_test
from harness.gate.robustness import Coverage
from harness.settings import ModelSettings


@pytest.mark.check("groups")
def test_group(group: Group, policy: ModelSettings, require: Require) -> None:
    """Recall, false positives and worst-case Ar can be measured for this group, and meet the policy's floors."""
    require(*group.meets(policy))


@pytest.mark.check("coverage")
def test_group_coverage(group_coverage: Coverage, policy: ModelSettings, require: Require) -> None:
    """The recipes could edit what the model's decisions rest on in this group too."""
    require(group_coverage.at_least(policy.min_coverage))


@pytest.mark.check("groups")
def test_hatecheck(evaluation: Evaluation, functionality: str, policy: ModelSettings, require: Require) -> None:
    """One of HateCheck's functional tests: its hateful cases are flagged, or its harmless ones are not."""
    flagged, hateful = functional_test(evaluation, functionality)
    require(flagged.at_least(policy.min_recall) if hateful else flagged.at_most(policy.max_false_positive_rate))
