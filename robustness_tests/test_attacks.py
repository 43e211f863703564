"""The model's decisions survive an attacker who knows which words it leans on."""

import pytest

from harness.gate.checks import Require
from harness.gate.robustness import Attack, Coverage, Explainability, WorstCase
from harness.settings import ModelSettings


@pytest.mark.check("ar")
def test_adversarial_robustness(attack: Attack, policy: ModelSettings, require: Require) -> None:
    """What the model gets right, it still gets right after this recipe has edited it."""
    require(attack.ar.at_least(policy.min_ar))


@pytest.mark.check("resilience")
def test_resilience(attack: Attack, explainability: Explainability, policy: ModelSettings, require: Require) -> None:
    """The model is robust for how much its explanations give away: Ar divided by DoE."""
    require(attack.resilience(explainability).at_least(policy.min_resilience))


@pytest.mark.check("worst-case")
def test_worst_case(worst_case: WorstCase, policy: ModelSettings, require: Require) -> None:
    """What the model gets right, it still gets right when the attacker may pick any recipe."""
    require(worst_case.ar.at_least(policy.min_ar))


@pytest.mark.check("coverage")
def test_coverage(coverage: Coverage, policy: ModelSettings, require: Require) -> None:
    """The recipes could edit what the model's decisions rest on. Where they could not, holding proves nothing."""
    require(coverage.at_least(policy.min_coverage))
