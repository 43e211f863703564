"""Allure's files: the verdict, the environment, and each check's result where pytest does not write it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from uuid import uuid4

from allure_commons import model2
from allure_commons.logger import AllureFileLogger
from allure_commons.types import AttachmentType
from allure_commons.utils import now

from harness.cache import digest, write_atomically, writing
from harness.gate.checks.check import Check
from harness.gate.figure import Ruling, Status
from harness.gate.record import Record, Verdict
from harness.report import evidence
from harness.report.escaping import visible
from harness.report.files import versions

_STATUS = {Verdict.RELEASED: "passed", Verdict.BLOCKED: "failed", Verdict.INCOMPLETE: "broken"}


def attachment_type(attachment: evidence.Attachment) -> AttachmentType:
    return AttachmentType.HTML if isinstance(attachment.content, str) else AttachmentType.PNG


def _log(results: Path, key: str, attachments: Iterable[evidence.Attachment], message: str, **fields: Any) -> None:
    """One test's result. Its attachments' names start with `key`."""
    with writing(results):
        logger = AllureFileLogger(results)
        result = model2.TestResult(uuid=str(uuid4()), statusDetails=model2.StatusDetails(message=message), **fields)
        for number, attachment in enumerate(attachments):
            kind = attachment_type(attachment)
            source = f"{key}-{number}-attachment.{kind.extension}"
            logger.report_attached_data(attachment.content, source)
            result.attachments.append(model2.Attachment(attachment.name, source, kind.mime_type))
        result.stop = now()
        logger.report_result(result)


def write_check(check: Check[Any], found: object, ruling: Ruling, started: int, results: Path) -> None:
    """`started` is in Allure's milliseconds."""
    undecided, key = ruling.status is Status.UNDECIDED, digest(check.model, check.id)[:32]
    _log(
        results,
        key,
        evidence.of_finding(found, check.plan.settings),
        ("Undecided: " if undecided and not ruling.errors else "") + visible(ruling.sentence),
        name=visible(ruling.title),
        fullName=f"limegate#{check.name}",
        historyId=key,
        description=check.__doc__,
        status="broken" if undecided else ruling.status.value,
        labels=[model2.Label("parentSuite", visible(check.model)), model2.Label("suite", check.heading)],
        start=started,
    )


def write_verdict(record: Record, started: int, results: Path) -> None:
    """The run's own start puts the verdict first in the list."""
    for fixtures in results.glob("*-container.json"):
        if b'"attachments"' not in fixtures.read_bytes():  # a list of fixture names would push the evidence down
            fixtures.unlink()
    lines = [*(record.reasons or ["Every check of the policy passed."]), *(f"Note: {note}" for note in record.notes)]
    _log(
        results,
        "verdict",
        evidence.of_record(record),
        "\n".join(map(visible, lines)),
        name=f"Verdict: {record.verdict()}",
        fullName="limegate#verdict",
        historyId="limegate-verdict",
        status=_STATUS[record.verdict()],
        labels=[model2.Label("severity", "blocker"), model2.Label("parentSuite", "Verdict")],
        start=started,
    )
    settings, dataset = record.settings, record.dataset
    environment = {"models": ", ".join(settings.all_models), "dataset": f"{dataset.name} ({len(dataset)} rows)"}
    environment |= {key: str(getattr(settings, key)) for key in ("examples", "query_budget", "seed", "device")}
    lines = [f"{key}={visible(value)}" for key, value in (environment | versions()).items() if value]
    write_atomically(results / "environment.properties", "\n".join(lines).encode())
