"""A test for each class of check, such as test_adversarial_robustness, with a case for each model and recipe.

The checks are in harness/gate/checks/. `evaluate` runs the same ones.
"""

from collections.abc import Callable
from typing import Any

from harness.gate.checks.check import Check
from harness.gate.figure import Require
from harness.gate.policy import CHECKS


def _test_of(checks: type[Check[Any]]) -> Callable[..., None]:
    def test(gate_check: Check[Any], gate_finding: object, require: Require) -> None:
        require(gate_check.ruling(gate_finding))

    test.__name__ = test.__qualname__ = f"test_{checks.name}"
    test.__doc__ = checks.__doc__
    test.limegate_checks = checks.name  # type: ignore[attr-defined]
    return test


LIMEGATE_TESTS = {test.__name__: test for test in map(_test_of, CHECKS)}
globals().update(LIMEGATE_TESTS)
