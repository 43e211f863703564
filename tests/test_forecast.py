import io
from types import SimpleNamespace

from harness.fixtures.forecast import Forecast
from harness.fixtures.reporting import CHECKS

from harness import progress
from harness.settings.configuration import Configuration
from harness.gate.figure import Ruling, Status
from harness.settings import Kind, Settings


def test_time_left_follows_from_the_recipes_that_have_finished(monkeypatch):
    monkeypatch.setattr(progress, "console", progress.console)
    progress.show_on(terminal := io.StringIO(), animate=False)
    settings = Settings(model="rf", recipe=("typo", "masking", "spacing"))
    forecast = Forecast(SimpleNamespace(configuration=Configuration(settings, settings), required={Kind.AR: []}))
    for start, recipe in zip((0, 120, 240), settings.recipe, strict=True):
        checks = CHECKS.dump_json([Ruling("rf", f"Ar under {recipe}", Status.PASSED, "")])
        forecast.pytest_runtest_logreport(SimpleNamespace(nodeid=recipe, start=start))
        report = SimpleNamespace(nodeid=recipe, start=start + 120, stop=start + 120, limegate_checks=checks)
        forecast.pytest_runtest_logreport(report)
    assert [line.split()[5] for line in terminal.getvalue().splitlines()] == ["4", "2"]
