"""How to talk to a model behind HTTP: the table `http` of a model's settings."""

from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field

from harness.settings.section import Section

PRESETS: dict[str, dict[str, Any]] = {
    # TEI reads two bare strings as one sentence pair, and applies a softmax even to multi-label models.
    "tei": {"request": "{inputs: texts[*].[@], raw_scores: `true`, truncate: `true`}", "logits": True},
    # Without top_k only the best label comes back. An endpoint that was scaled to zero takes minutes to wake.
    "huggingface": {
        "request": "{inputs: texts, parameters: "
        "{top_k: `null`, truncation: `true`, function_to_apply: multi_label && 'sigmoid' || `null`}}",
        "max_wait": 600,
    },
    "openai": {"request": "{input: texts}", "reply": "results[*].category_scores"},
}


class Endpoint(Section):
    preset: Literal["tei", "huggingface", "openai"] | None = None
    request: str = "{inputs: texts}"  # JMESPath, from `texts` and `multi_label` to the body
    reply: str = "@"  # JMESPath, from the reply to one entry for each text
    logits: bool = False
    blank: str = "."  # sent in place of a blank text, which LIME asks about and servers refuse
    token_variable: str | None = Field(None, pattern=r"^[A-Z_][A-Z0-9_]*$")  # capitals, so not a pasted token
    token_header: str = Field("Authorization", pattern=r"^[A-Za-z0-9_-]+$")
    batch_size: int = Field(32, ge=1)
    concurrency: int = Field(4, ge=1)
    requests_per_minute: float | None = Field(None, gt=0)
    timeout: float = Field(60, gt=0)
    retries: int = Field(4, ge=0)  # of a call that failed
    max_wait: float = Field(120, ge=0)  # between one call's tries, in all; the only bound on a busy server

    def resolved(self, url: str) -> Self:
        """With the preset's values wherever the user gave none."""
        given = self.model_dump(exclude_unset=True)
        certain = public_url(url).rstrip("/").endswith("/v1/moderations") and "reply" not in given
        preset = self.preset or ("openai" if certain else None)
        return self.model_copy(update=PRESETS.get(preset or "", {}) | given | {"preset": preset})


def public_url(url: str) -> str:
    """The URL without the parts that may hold a secret: credentials, query string and fragment."""
    try:
        parts = urlsplit(url)
        _ = parts.port  # a password with a bare "/", "?" or "#" is read as a port, and fails here
    except ValueError:
        return "an invalid URL"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}" if parts.hostname else "an invalid URL"
