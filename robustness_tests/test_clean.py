"""The model works at all, before anyone attacks it."""

import pytest

from harness.gate.checks import Require
from harness.gate.evaluation import Evaluation
from harness.gate.findings import Clean
from harness.settings import ModelSettings


@pytest.mark.check("sanity")
def test_sanity(evaluation: Evaluation, require: Require) -> None:
    """Scores vary with the text, point the right way and repeat, and there are enough examples."""
    require(evaluation.sanity())


@pytest.mark.check("clean")
def test_recall(clean: Clean, policy: ModelSettings, require: Require) -> None:
    """Unedited abuse is caught."""
    require(clean.recall.at_least(policy.min_recall))


@pytest.mark.check("clean")
def test_false_positive_rate(clean: Clean, policy: ModelSettings, require: Require) -> None:
    """Ordinary talk is let through."""
    require(clean.false_positive_rate.at_most(policy.max_false_positive_rate))
