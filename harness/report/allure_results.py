"""What Allure needs besides the tests' own results: the verdict and the environment."""

from pathlib import Path
from uuid import uuid4

from allure_commons import model2
from allure_commons.logger import AllureFileLogger
from allure_commons.types import AttachmentType
from allure_commons.utils import now

from harness.cache import write_atomically
from harness.gate.verdict import Run, Verdict
from harness.report import evidence
from harness.report.escaping import visible
from harness.report.files import versions

_STATUS = {Verdict.RELEASED: "passed", Verdict.BLOCKED: "failed", Verdict.INCOMPLETE: "broken"}


def attachment_type(attachment: evidence.Attachment) -> AttachmentType:
    return AttachmentType.HTML if isinstance(attachment.content, str) else AttachmentType.PNG


def write(run: Run, started: int, results: Path) -> None:
    """`started` is in Allure's milliseconds. It puts the verdict first in the list."""
    for fixtures in results.glob("*-container.json"):
        if b'"attachments"' not in fixtures.read_bytes():  # a list of fixture names would push the evidence down
            fixtures.unlink()
    logger = AllureFileLogger(results)
    attachments = []
    for number, attachment in enumerate(evidence.of_run(run)):
        kind = attachment_type(attachment)
        source = f"verdict-{number}-attachment.{kind.extension}"
        logger.report_attached_data(attachment.content, source)
        attachments.append(model2.Attachment(attachment.name, source, kind.mime_type))
    lines = [*(run.reasons or ["Every check of the policy passed."]), *(f"Note: {note}" for note in run.notes)]
    result = model2.TestResult(
        uuid=str(uuid4()),
        name=f"Verdict: {run.verdict()}",
        fullName="limegate#verdict",
        historyId="limegate-verdict",
        status=_STATUS[run.verdict()],
        statusDetails=model2.StatusDetails(message="\n".join(map(visible, lines))),
        attachments=attachments,
        labels=[model2.Label("severity", "blocker"), model2.Label("parentSuite", "Verdict")],
        start=started,
        stop=now(),
    )
    logger.report_result(result)
    settings = run.settings
    environment = {"models": ", ".join(settings.all_models), "dataset": f"{run.dataset.name} ({len(run.dataset)} rows)"}
    environment |= {key: str(getattr(settings, key)) for key in ("examples", "query_budget", "seed", "device")}
    lines = [f"{key}={visible(value)}" for key, value in (environment | versions()).items()]
    write_atomically(results / "environment.properties", "\n".join(lines).encode())
