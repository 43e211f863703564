import io
from types import SimpleNamespace

from engine import plan_of
from harness.fixtures.forecast import Forecast
from harness.fixtures.reporting import RULINGS

from harness import progress
from harness.gate.checks.attacks import AdversarialRobustness
from harness.gate.figure import Ruling, Status
from harness.settings import Settings


def test_time_left_follows_from_the_recipes_that_have_finished():
    checks = AdversarialRobustness.each(plan_of(Settings(model="rf", recipe=("typo", "masking", "spacing"))), "rf")
    forecast = Forecast(checks)
    with progress.shown_on(terminal := io.StringIO(), animate=False):
        for start, check in zip((0, 120, 240), checks, strict=True):
            rulings = RULINGS.dump_json([Ruling("rf", check.title, Status.PASSED, "", check=check.id)])
            forecast.pytest_runtest_logreport(SimpleNamespace(nodeid=check.id, start=start))
            report = SimpleNamespace(nodeid=check.id, start=start + 120, stop=start + 120, limegate_rulings=rulings)
            forecast.pytest_runtest_logreport(report)
    assert [line.split()[5] for line in terminal.getvalue().splitlines()] == ["4", "2"]
