"""De-duplication, batching by length and output checks, once for every kind of model."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from harness.errors import LimegateError, ModelError
from harness.labels import polarity
from harness.scoring.decision import DecisionRule, decision_rule
from harness.scoring.imports import import_attribute
from harness.scoring.model import Floats, Model
from harness.scoring.outputs import as_table, check_probabilities
from harness.settings import ModelSettings


class Scorer:
    def __init__(self, model: Model, settings: ModelSettings | None = None) -> None:
        self.model = model
        self.settings = settings or ModelSettings()
        self.quotes_errors = False  # a gate run's errors go to CI logs
        self._multi_label = model.multi_label or self.settings.multi_label
        self._names = self.settings.labels or model.labels
        self._clean: Callable[[str], str] | None = None
        if self.settings.clean:
            self._clean = import_attribute(self.settings.clean)

    @cached_property
    def rule(self) -> DecisionRule:
        if not self._names:  # only a reply shows how many outputs there are
            self.score(["Hello there."])
        names = self._names
        if len(names) > 1:
            return decision_rule(names, self.model.harmful_labels, self._multi_label, self.settings)
        # A lone output is read as harm, unless its name says that it is the opposite.
        harmful = "other" if polarity(names[0]) is False and names[0] != "0" else "score"
        settings = self.settings.model_copy(update={"harmful_outputs": ()})
        return decision_rule(("other", "score"), (harmful,), False, settings)

    def score(self, texts: Sequence[str], draft: bool = False) -> Floats:
        """A row of probabilities for each text. `draft` allows a faster arithmetic, where the model has one."""
        distinct = list(dict.fromkeys(texts))
        predict = partial(self._predict, draft=draft and self.model.draft_precision is not None)
        with self._blaming_the_model():
            encoded = dict(zip(distinct, self._encode(distinct), strict=True))
            inputs = sorted(dict.fromkeys(encoded.values()), key=len)
            if self.model.concurrency == 1:
                tables = list(map(predict, self._batches(inputs)))
            else:
                with ThreadPoolExecutor(self.model.concurrency) as pool:
                    tables = list(pool.map(predict, self._batches(inputs)))
        row = {value: index for index, value in enumerate(inputs)}
        return np.concatenate(tables)[[row[encoded[text]] for text in texts]]

    def draft(self, texts: Sequence[str]) -> Floats:
        return self.score(texts, draft=True)

    def cut(self, texts: Sequence[str]) -> list[bool]:
        """Which texts fill the model's serving length, so that it reads no further."""
        limit = self.model.max_length
        return [len(value) >= limit for value in self._encode(list(texts))] if limit else [False] * len(texts)

    def cleaned(self, texts: list[str]) -> list[str]:
        return list(map(self._clean, texts)) if self._clean else texts

    def _encode(self, texts: list[str]) -> Sequence[Any]:
        return self.model.encode(self.cleaned(texts))

    def _batches(self, inputs: list[Any]) -> Iterator[list[Any]]:
        """Inputs come shortest first, so each batch is padded to about its own length."""
        batch: list[Any] = []
        room = self.model.batch_length or float("inf")
        for value in inputs:
            if batch and (len(batch) == self.model.batch_size or (len(batch) + 1) * len(value) > room):
                yield batch
                batch = []
            batch.append(value)
        yield batch

    def _predict(self, batch: list[Any], draft: bool) -> Floats:
        count = len(batch)
        table, replied = as_table(self.model.predict(batch, draft), count, self.settings.harmful_outputs)
        check_probabilities(table, self._multi_label)
        self._names = self._names or replied or tuple(map(str, range(table.shape[1])))
        if table.shape[1] != len(self._names) or (replied and set(replied) != set(self._names)):
            found = f"the labels {list(replied)}" if replied else f"{table.shape[1]} scores a text"
            raise ModelError(f"The model returned {found}, where its labels are {list(self._names)}.")
        if replied:
            table = table[:, [replied.index(name) for name in self._names]]
        return np.column_stack([1 - table, table]) if len(self._names) == 1 else table

    @contextmanager
    def _blaming_the_model(self) -> Iterator[None]:
        try:
            yield
        except LimegateError:
            raise
        except (Exception, SystemExit) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            raised = f"The model raised {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
            hidden = ". Its message may quote a text, so only `limegate explain` and `limegate attack` show it."
            raise ModelError(raised + (f": {error}" if self.quotes_errors else hidden)) from None
