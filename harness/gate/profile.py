"""The deployment that a verdict is about: the model's files, and all that stands around them."""

import inspect
from contextlib import suppress
from pathlib import Path

from harness.cache import digest, digest_files
from harness.gate.bench import Bench
from harness.gate.findings import Profile
from harness.scoring.specs import is_url, public_name
from harness.settings import SERVING


def profile(bench: Bench) -> Profile:
    model, own = bench.scorer.model, bench.scorer.settings
    spec, served = own.spec or bench.name, own.model_dump(mode="json", include=set(SERVING))
    served["clean_sha256"] = _source_digest(bench.scorer.clean)
    # Only hashed, since a request may hold a key.
    http = own.http.model_dump(include={"preset", "request", "reply", "logits", "blank"}) if is_url(spec) else None
    whole = digest(model.identity or public_name(spec), own.model_version, served, http)
    deployment = {"sha256": whole, "spec": public_name(spec), **served}
    return Profile(
        bench.name, model.identity, own.model_version, model.draft_precision, own.decision_threshold, deployment
    )


def _source_digest(function: object) -> str | None:
    """Of the module that defines it."""
    with suppress(TypeError, OSError):
        if function and (module := inspect.getmodule(function)):
            return digest_files([Path(inspect.getfile(module))])
    return None
