"""De-duplication, batching by length and output checks, once for every kind of model."""

from asyncio import CancelledError
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from harness.errors import LimegateError, ModelError, ModelUnavailableError, type_and_place
from harness.labels import polarity
from harness.scoring.decision import DecisionRule, decision_rule, log_odds
from harness.scoring.imports import import_attribute
from harness.scoring.model import Floats, Model
from harness.scoring.outputs import as_table, check_probabilities
from harness.settings import ModelSettings

Reply = Floats | ModelError  # for one text: a row of probabilities, or why there is none
Step = Callable[[list[Any]], Any]  # from some texts or inputs to one result for each

ORDINARY_TEXT = "Hello there, and have a nice day."  # a model that fails on this would fail on anything
PROBES = 48
SCORE_TOLERANCE = 0.001  # between two calls on one text
LEAST_DRAFT_ERROR = 0.1
ENCODED_AT_ONCE = 1_000_000  # characters. A tokeniser holds all their tokens before it cuts any.
MOST_FAILED_BATCHES = 3  # in a row, although each of their texts is scored alone


def probe_texts() -> list[str]:
    from harness.data.public import starter

    return [example.text for example in starter().draw(PROBES, seed=0)]


def complete(replies: Sequence[Reply]) -> Floats:
    """The rows, for a caller that cannot do without any."""
    for reply in replies:
        if isinstance(reply, ModelError):
            raise reply
    return np.array(replies)


def where_answered(figure: Callable[[Floats], Floats], replies: Sequence[Reply]) -> Floats:
    """A figure for each reply, and NaN for each text that the model failed on."""
    figures = np.full(len(replies), np.nan)
    if answered := [index for index, reply in enumerate(replies) if not isinstance(reply, ModelError)]:
        figures[answered] = figure(np.array([replies[index] for index in answered]))
    return figures


class Scorer:
    def __init__(self, model: Model, settings: ModelSettings | None = None) -> None:
        self.model = model
        self.settings = settings or ModelSettings()
        self.quotes_errors = False  # a gate run's errors go to CI logs
        self._clean = import_attribute(self.settings.clean) if self.settings.clean else None
        self._multi_label = model.multi_label or self.settings.multi_label
        self._names = self.settings.labels or model.labels
        self._failed_batches = 0

    @cached_property
    def rule(self) -> DecisionRule:
        if not self._names:  # only a reply shows how many outputs there are
            self._require_an_answer()
        names = self._names
        if len(names) > 1:
            return decision_rule(names, self.model.harmful_labels, self._multi_label, self.settings)
        # A lone output is read as harm, unless its name says that it is the opposite.
        harmful = "other" if polarity(names[0]) is False and names[0] != "0" else "score"
        settings = self.settings.model_copy(update={"harmful_outputs": ()})
        return decision_rule(("other", "score"), (harmful,), False, settings)

    @cached_property
    def draft_error(self) -> float:
        """How far a draft's log-odds may lie from the model's own: twice the most that the probe texts show."""
        if not self.model.draft_precision:
            return LEAST_DRAFT_ERROR
        texts = probe_texts()
        drafted, exact = (log_odds(self.rule.harm(self.score(texts, draft))) for draft in (True, False))
        return max(LEAST_DRAFT_ERROR, 2 * float(np.abs(drafted - exact).max()))

    def score(self, texts: Sequence[str], draft: bool = False) -> Floats:
        """A row of probabilities for each text. `draft` allows a faster arithmetic, where the model has one."""
        return np.array(self._replies(texts, draft, self._all_together))

    def draft(self, texts: Sequence[str]) -> Floats:
        return self.score(texts, draft=True)

    def ask(self, texts: Sequence[str], draft: bool = False) -> list[Reply]:
        """Like `score`, but a text that the model fails on costs only its own reply."""
        _ = self.rule  # first, so that no label's name, which errors show, comes from the reply to a user's text
        return self._replies(texts, draft, self._together_or_alone)

    def ask_draft(self, texts: Sequence[str]) -> list[Reply]:
        return self.ask(texts, draft=True)

    def cut(self, texts: Sequence[str]) -> list[bool]:
        """Which texts fill the model's serving length, so that it reads no further."""
        limit = self.model.max_length
        return [len(value) >= limit for value in self._encode(list(texts))] if limit else [False] * len(texts)

    def cleaned(self, texts: list[str]) -> list[str]:
        cleaned = list(map(self._clean, texts)) if self._clean else texts
        if not all(isinstance(text, str) for text in cleaned):
            raise ModelError(f"The cleaning function {self.settings.clean} must return one text for each text.")
        return cleaned

    def _encode(self, texts: list[str]) -> Sequence[Any]:
        return self.model.encode(self.cleaned(texts))

    def _replies(self, texts: Sequence[str], draft: bool, take: Callable[[Step, list[Any]], list[Any]]) -> list[Reply]:
        distinct = list(dict.fromkeys(texts))
        encoded: dict[str, Any] = dict.fromkeys(distinct)
        parts = 1 + sum(map(len, distinct)) // ENCODED_AT_ONCE
        for part in (distinct[start::parts] for start in range(min(parts, len(distinct)))):
            encoded.update(zip(part, take(self._encode, part), strict=True))
        replies: dict[Any, Reply] = {value: value for value in encoded.values() if isinstance(value, ModelError)}
        inputs = sorted(dict.fromkeys(value for value in encoded.values() if value not in replies), key=len)
        predict = partial(take, partial(self._predict, draft=draft and self.model.draft_precision is not None))
        with ThreadPoolExecutor(self.model.concurrency) as pool:
            batches = (pool.map if self.model.concurrency > 1 else map)(predict, self._batches(inputs))
            replies.update(zip(inputs, chain.from_iterable(batches), strict=True))
        return [replies[encoded[text]] for text in texts]

    def _all_together(self, step: Step, items: list[Any]) -> list[Any]:
        with self._blaming_the_model():
            return list(step(items))

    def _together_or_alone(self, step: Step, items: list[Any]) -> list[Any]:
        """After a failure each item is tried alone, so none is sent more than twice."""
        together = self._tried(step, items)
        if not isinstance(failure := together[0], ModelError):
            return together
        self._require_an_answer()
        alone = [self._tried(step, [item])[0] for item in items] if len(items) > 1 else together
        self._failed_batches += not any(isinstance(result, ModelError) for result in alone)
        if self._failed_batches >= MOST_FAILED_BATCHES:
            raise ModelUnavailableError(f"The model scores single texts, but fails on batches of them. {failure}")
        return alone

    def _tried(self, step: Step, items: list[Any]) -> list[Any]:
        try:
            return self._all_together(step, items)
        except ModelUnavailableError:
            raise
        except ModelError as error:
            return [error.with_traceback(None)] * len(items)

    def _require_an_answer(self) -> None:
        """Tells a model that fails on certain texts from one that is dead or wrongly set up."""
        try:
            self.score([ORDINARY_TEXT])
        except ModelError as error:
            raise ModelUnavailableError(str(error)) from None

    def _batches(self, inputs: list[Any]) -> Iterator[list[Any]]:
        """Inputs come shortest first, so each batch is padded to about its own length."""
        batch: list[Any] = []
        room = self.model.batch_length or float("inf")
        for value in inputs:
            if batch and (len(batch) == self.model.batch_size or (len(batch) + 1) * len(value) > room):
                yield batch
                batch = []
            batch.append(value)
        if batch:
            yield batch

    def _predict(self, batch: list[Any], draft: bool) -> Floats:
        table, replied = as_table(self.model.predict(batch, draft), len(batch), self.settings)
        check_probabilities(table, self._multi_label)
        self._names = self._names or replied or tuple(map(str, range(table.shape[1])))
        if table.shape[1] != len(self._names) or (replied and set(replied) != set(self._names)):
            found = "other labels" if replied else f"{table.shape[1]} scores a text"
            raise ModelError(f"The model returned {found}, where its labels are {list(self._names)}.")
        if len(batch) > 1:
            self._failed_batches = 0
        if replied:
            table = table[:, [replied.index(name) for name in self._names]]
        return np.column_stack([1 - table, table]) if len(self._names) == 1 else table

    @contextmanager
    def _blaming_the_model(self) -> Iterator[None]:
        try:
            yield
        except LimegateError:
            raise
        except (Exception, SystemExit, CancelledError) as error:
            raised = f"The model raised {type_and_place(error)}"
            hidden = ". Its message may quote a text, so only limegate's `explain` and `attack` show it."
            raise ModelError(raised + (f": {error}" if self.quotes_errors else hidden)) from None
