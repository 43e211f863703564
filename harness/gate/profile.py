"""The deployment that a verdict is about: the model's files, and all that stands around them."""

from harness.cache import digest
from harness.gate.findings import Profile
from harness.run.subject import Subject
from harness.scoring.imports import module_digest
from harness.settings import SERVING
from harness.settings.specs import is_url, public_name


def profile(subject: Subject) -> Profile:
    model, own = subject.scorer.model, subject.scorer.settings
    spec, served = own.spec or subject.name, own.model_dump(mode="json", include=set(SERVING))
    served["clean_sha256"] = module_digest(own.clean or "")
    served["module_sha256"] = module_digest(spec.removeprefix("py:")) if spec.startswith("py:") else None
    # Only hashed, since a request may hold a key.
    http = own.http.model_dump(include={"preset", "request", "reply", "logits", "blank"}) if is_url(spec) else None
    whole = digest(model.identity or public_name(spec), own.model_version, served, http)
    deployment = {"sha256": whole, "spec": public_name(spec), **served}
    return Profile(
        subject.name, model.identity, own.model_version, model.draft_precision, own.decision_threshold, deployment
    )
