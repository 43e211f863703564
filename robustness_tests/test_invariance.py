"""What must not matter does not. Hypothesis draws the inputs, and shrinks any that fails."""

import pytest

from harness.gate.checks import Require
from harness.gate.invariance import VARIATIONS, Invariance, Property
from harness.settings import ModelSettings


@pytest.mark.check("invariance")
@pytest.mark.parametrize("variation", VARIATIONS, ids=["letter-case", "white-space", "normal-forms"])
def test_decision_survives(varied: Invariance, policy: ModelSettings, require: Require) -> None:
    """The same text gets the same decision, however it is cased, spaced or encoded."""
    require(varied.changed.at_most(policy.max_changed))


@pytest.mark.check("invariance")
def test_batch_independence(batching: Property, require: Require) -> None:
    """A text's score does not depend on the texts that are scored with it."""
    require(batching.holds)


@pytest.mark.check("invariance")
def test_any_unicode(unicode_input: Property, require: Require) -> None:
    """The model gives a score for any string."""
    require(unicode_input.holds)
