"""A model behind HTTP. Nothing that a server or httpx says is repeated: it may hold a token or a user's text."""

import json
import logging
import os
import threading
import time
import weakref
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from email.utils import parsedate_to_datetime
from math import ceil
from typing import Any

import httpx
import jmespath
from jmespath.exceptions import JMESPathError
from pyrate_limiter import Limiter, Rate
from tenacity import RetryCallState, Retrying, retry_if_result, wait_exponential, wait_random

from harness.errors import ModelError, ModelUnavailableError, RefusedError, SettingsError
from harness.scoring.model import Model
from harness.scoring.outputs import as_table, from_logits
from harness.settings import ModelSettings
from harness.settings.endpoint import Endpoint, public_url

_TOKEN = "LIMEGATE_TOKEN"
_REFUSED, _BUSY = (400, 413, 422, 424), (429, 503)
_TOPICS = ("health", "financial", "law", "pii")  # Mistral scores these beside the harms
_BACKOFF = wait_exponential(multiplier=0.25, max=15) + wait_random(0, 0.1)

# httpx logs whole URLs and httpcore logs headers. Only our own calls are silenced.
_calling = ContextVar("calling", default=False)
for _name in ("httpx", "httpcore.connection", "httpcore.http11", "httpcore.proxy", "httpcore.socks"):
    logging.getLogger(_name).addFilter(lambda _record: not _calling.get())

Answer = httpx.Response | str  # a reply, or the name of the fault that prevented one


class HttpModel(Model):
    def __init__(self, url: str, settings: ModelSettings) -> None:
        self._url, self._name = url, public_url(url)
        self._settings = settings
        self._http = http = settings.http.resolved(url)
        if not self._name.startswith(("http://", "https://")):
            raise SettingsError("The model's URL is not valid. Percent-encode any punctuation in its password.")
        self.batch_size, self.concurrency = http.batch_size, http.concurrency
        self.multi_label = settings.multi_label or http.preset == "openai"
        for key in ("request", "reply"):
            try:
                jmespath.compile(getattr(http, key))
            except JMESPathError as error:
                raise SettingsError(f"http.{key} is not JMESPath. {error}") from None
        if "a probe" not in self._body(["a probe"]):
            raise SettingsError("http.request does not send the texts. An example that does: {inputs: texts}")
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=http.concurrency)
        self._client = httpx.Client(headers=_headers(http), timeout=http.timeout, limits=limits)
        weakref.finalize(self, self._client.close)
        rate = http.requests_per_minute  # spaced evenly, since servers also limit bursts
        self._limiter = Limiter(Rate(1, ceil(60_000 / rate)), buffer_ms=1) if rate else None
        self._dead = threading.Event()
        self._cause = ""

    def encode(self, texts: list[str]) -> list[str]:
        return [text if text.strip() else self._http.blank for text in texts]

    def predict(self, inputs: list[str], draft: bool) -> Any:
        rows = _rows(_evaluate("reply", self._http.reply, self._call(inputs)), len(inputs))
        if self._http.preset == "openai":
            rows = list(map(_without_nulls, rows))
            # The categories differ from one service and version to the next.
            self.harmful_labels = tuple(name for name in rows[0] if name not in _TOPICS)
        if not self._http.logits:
            return rows
        logits, names = as_table(rows, len(inputs), self._settings)
        scores = from_logits(logits, self.multi_label)
        return [dict(zip(names, row, strict=True)) for row in scores] if names else scores

    def _body(self, texts: list[str]) -> str:
        return json.dumps(_evaluate("request", self._http.request, {"texts": texts, "multi_label": self.multi_label}))

    def _call(self, texts: list[str]) -> Any:
        failures = 0

        def stop(state: RetryCallState) -> bool:
            nonlocal failures
            failures += _status(_last(state)) not in _BUSY  # a cold start outlasts any sensible count
            return failures > self._http.retries or state.idle_for + state.upcoming_sleep > self._http.max_wait

        answer: Answer = Retrying(
            retry=retry_if_result(_may_pass),
            before_sleep=lambda _: self.resending(len(texts)) if self.resending else None,
            wait=lambda state: max(_BACKOFF(state), _retry_after(_last(state))),
            stop=stop,
            sleep=self._pause,
            retry_error_callback=_last,
        )(self._post, self._body(texts))
        if _status(answer) in _REFUSED:
            raise RefusedError(
                f"{self._name} refused some texts with HTTP {_status(answer)}. "
                "If it refuses all, check http.preset, http.request and http.batch-size."
            )
        if isinstance(answer, httpx.Response) and answer.is_success:
            with suppress(ValueError):
                return answer.json()
        self._cause = f"{self._name} {_diagnosis(answer, self._http)}"
        self._dead.set()
        raise ModelUnavailableError(self._cause)

    def _post(self, body: str) -> Answer:
        if self._limiter and not self._dead.is_set():
            self._limiter.try_acquire()
        self._pause(0)
        answer: Future[Answer] = Future()

        def send() -> None:
            _calling.set(True)
            try:
                answer.set_result(self._client.post(self._url, content=body))
            except Exception as error:
                answer.set_result(type(error).__name__)  # raised, it would carry the request down the exception chain

        # httpx times each read alone, so a reply that comes a byte at a time would never end.
        threading.Thread(target=send, daemon=True).start()
        try:
            return answer.result(self._http.timeout)
        except TimeoutError:
            return "Timeout"

    def _pause(self, seconds: float) -> None:
        """Once any call has found the endpoint dead, none waits for it or calls it again."""
        if self._dead.wait(seconds):
            raise ModelUnavailableError(self._cause)


def _headers(http: Endpoint) -> dict[str, str]:
    variable = http.token_variable or _TOKEN
    token = os.environ.get(variable, "").strip()
    if (http.token_variable and not token) or not (token.isascii() and token.isprintable()):
        raise ModelUnavailableError(f"Set {variable} to the endpoint's token, as one line of ASCII.")
    if token and http.token_header.lower() == "authorization" and " " not in token:
        token = f"Bearer {token}"
    return {"Content-Type": "application/json"} | ({http.token_header: token} if token else {})


def _last(state: RetryCallState) -> Answer:
    assert state.outcome
    answer: Answer = state.outcome.result()
    return answer


def _status(answer: Answer) -> int:
    return 0 if isinstance(answer, str) else answer.status_code


def _is_out_of_quota(answer: Answer) -> bool:
    """OpenAI says so with the status of a rate limit, but no wait mends it."""
    return not isinstance(answer, str) and answer.status_code == 429 and b"insufficient_quota" in answer.content


def _may_pass(answer: Answer) -> bool:
    return (_status(answer) in (0, 408, 409, 429) or _status(answer) >= 500) and not _is_out_of_quota(answer)


def _retry_after(answer: Answer) -> float:
    """The standard header holds seconds or a date."""
    headers = {} if isinstance(answer, str) else answer.headers
    value = headers.get("Retry-After", "")
    with suppress(ValueError):
        return float(headers.get("Retry-After-Ms", "")) / 1000
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError):
        return parsedate_to_datetime(value).timestamp() - time.time()
    return 0


def _diagnosis(answer: Answer, http: Endpoint) -> str:
    if isinstance(answer, str):
        return f"does not answer ({answer}). Check the URL, the server and http.timeout."
    advice = "Check the URL and the server's log."
    if answer.is_success:
        advice = "Its reply is not JSON. Check the URL."
    elif _is_out_of_quota(answer):
        advice = "The account's quota is used up. Raise it with the service."
    elif answer.status_code in (401, 403):
        advice = f"Set {http.token_variable or _TOKEN} to a token that it accepts."
    elif answer.status_code in _BUSY:
        advice = "It stayed busy. Raise http.max-wait, or lower http.requests-per-minute."
    elif answer.is_redirect:
        advice = "Redirects are not followed, so give the final URL."
    return f"answered HTTP {answer.status_code}. {advice}"


def _evaluate(key: str, expression: str, data: Any) -> Any:
    with suppress(JMESPathError):  # its messages quote the data
        return jmespath.search(expression, data)
    raise ModelError(f"http.{key} does not fit the data: a JMESPath function is unknown or got the wrong type.")


def _rows(found: Any, count: int) -> list[Any]:
    """One entry for each text, in a form that the scorer reads."""
    if isinstance(found, dict):  # with two lists, such as labels and confidences, either could be meant
        lists = [value for value in found.values() if isinstance(value, list)]
        found = lists[0] if len(lists) == 1 else None
    if not isinstance(found, list) or not found:
        raise ModelError("The reply has no one list of scores. Set http.preset, or point http.reply at them.")
    width, rest = divmod(len(found), count)
    if width > 1 and not rest and all(isinstance(value, int | float) for value in found):  # a flat tensor
        return [found[start : start + width] for start in range(0, len(found), width)]
    if any(map(_is_pair, found)):
        raise ModelError('The reply scores only the top label. Try http.preset = "huggingface", which asks for all.')
    return [
        {pair["label"]: pair["score"] for pair in row} if isinstance(row, list) and all(map(_is_pair, row)) else row
        for row in found
    ]


def _is_pair(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() >= {"label", "score"}


def _without_nulls(scores: Any) -> dict[str, float]:
    """A category that a moderation model does not cover is null. All null is no answer, not a harmless text."""
    if not isinstance(scores, dict) or all(score is None for score in scores.values()):
        raise ModelError("The reply has no category scores for a text.")
    return {name: score or 0.0 for name, score in scores.items()}
