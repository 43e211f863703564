"""The deployment that a verdict is about: the model's files, and all that stands around them."""

import sys
from pathlib import Path

from harness.cache import digest, digest_files
from harness.gate.bench import Bench
from harness.gate.findings import Profile
from harness.scoring.specs import is_url, public_name
from harness.settings import SERVING


def profile(bench: Bench) -> Profile:
    model, own = bench.scorer.model, bench.scorer.settings
    spec, served = own.spec or bench.name, own.model_dump(mode="json", include=set(SERVING))
    served["clean_sha256"] = _module_digest(own.clean or "")
    served["module_sha256"] = _module_digest(spec.removeprefix("py:")) if spec.startswith("py:") else None
    # Only hashed, since a request may hold a key.
    http = own.http.model_dump(include={"preset", "request", "reply", "logits", "blank"}) if is_url(spec) else None
    whole = digest(model.identity or public_name(spec), own.model_version, served, http)
    deployment = {"sha256": whole, "spec": public_name(spec), **served}
    return Profile(
        bench.name, model.identity, own.model_version, model.draft_precision, own.decision_threshold, deployment
    )


def _module_digest(name: str) -> str | None:
    """Of the file of a `module:attribute` that has been loaded."""
    file = Path(getattr(sys.modules.get(name.partition(":")[0]), "__file__", None) or "")
    return digest_files([file]) if file.is_file() else None
