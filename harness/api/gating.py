"""The gate without pytest: each check of the policy in turn."""

import traceback
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import Any

from allure_commons.utils import now

from harness.api import arguments
from harness.api.run import Run
from harness.errors import LimegateError
from harness.gate import policy
from harness.gate.checks.check import Check
from harness.gate.evaluation import Evaluation
from harness.gate.figure import Ruling, Status
from harness.gate.plan import Plan
from harness.gate.record import Record
from harness.progress import say
from harness.report.allure_results import write_check
from harness.report.escaping import visible
from harness.report.folder import RESULTS, claim, withdraw_verdict
from harness.report.publishing import publish
from harness.run.workspace import Workspace, temporary_workspace
from harness.settings.configuration import check_names
from harness.silence import silence


def run_gate(given_arguments: dict[str, Any]) -> Run:
    started, folder = now(), given_arguments.get("report_dir")
    if folder:
        withdraw_verdict(Path(folder))
    configuration, given = arguments.read(given_arguments)
    settings = configuration.settings
    check_names(configuration)
    with temporary_workspace(settings, given) as workspace:
        workspace.recipes.validate()
        policy.validate(settings, workspace.recipes)
        if folder:
            claim(settings)
        plan = Plan.of(configuration, workspace)
        checks = policy.required(plan)
        say(visible(policy.announcement(plan, policy.limit_queries(checks, workspace))))
        results = workspace.folder / RESULTS if folder else None
        with silence() if settings.hide_texts else nullcontext():
            rulings = [one for model in settings.model for one in _rulings(model, checks, plan, workspace, results)]
        record = Record.of(plan, workspace, rulings)
        if results:
            publish(record, started, results)
    return Run(record, settings.report_dir if folder else None)


def _rulings(
    model: str, checks: list[Check[Any]], plan: Plan, workspace: Workspace, results: Path | None
) -> Iterator[Ruling]:
    """As under pytest, a fault of the set-up stops this model's run, and any other error costs only its check."""

    @cache
    def evaluation() -> Evaluation:
        (made := Evaluation(model, workspace.load(model), plan, workspace)).require_soundness()
        return made

    for check in (check for check in checks if check.model == model and not workspace.is_halted(model)):
        try:
            started, found = now(), check.measure(evaluation())
            yield (ruling := check.ruling(found))
            if results:
                write_check(check, found, ruling, started, results)
        except LimegateError as error:
            workspace.ledger(model).halt(str(error))
        except Exception as error:
            traceback.print_exc()
            yield Ruling(model, check.title, Status.UNDECIDED, f"{model}: {check.id} raised {type(error).__name__}.")
