"""Reads what a model returned, and names the cause when that is not probabilities."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from harness.errors import ModelError
from harness.labels import fold, named, polarity
from harness.scoring.model import Floats
from harness.settings import ModelSettings

_ROUNDING = 0.02  # servers round their scores


def as_table(raw: Any, count: int, settings: ModelSettings) -> tuple[Floats, tuple[str, ...]]:
    """One row of scores for each of `count` texts, and the columns' names if the reply has them.

    A reply has, for each text, a score, a row of scores, a mapping from labels to scores, or only a label.
    """
    names: tuple[str, ...] = ()
    try:
        if isinstance(raw, list) and raw and isinstance(raw[0], Mapping):
            names = tuple(sorted(raw[0]))
            if any(len(row) != len(names) for row in raw):
                raise KeyError
            raw = [[row[name] for name in names] for row in raw]
        table = np.asarray(raw.tolist() if hasattr(raw, "detach") else raw)
        if _only_labels(table, settings.harmful_outputs):
            table = _decisions(table.tolist(), settings)
        table = table.astype(np.float64)
    except KeyError:
        raise ModelError("The model names different labels for different texts. It must score all.") from None
    except (TypeError, ValueError):
        raise ModelError(
            "The model must return, for each text, a score, a row of scores, a label, or a dict from labels to scores."
        ) from None
    if table.ndim not in (1, 2) or len(table) != count or not table.size:
        raise ModelError(f"The model returned the shape {table.shape} for {count} texts. Each needs one row.")
    return table.reshape(count, -1), names


def _only_labels(table: Any, harmful_outputs: tuple[str, ...]) -> bool:
    if table.ndim != 1:
        return False
    words = all(isinstance(value, str) for value in table) if table.dtype.kind in "OU" else False
    return words or (table.dtype.kind in "iub" and bool(harmful_outputs))


def _decisions(answers: list[object], settings: ModelSettings) -> Any:
    """An answer that is no known label may be a refusal, an error or harm in other words. It is never benign."""
    if len(settings.labels) > 1 and isinstance(answers[0], str):
        table = np.array([[fold(answer) == fold(label) for label in settings.labels] for answer in answers])
        known = [row.any() for row in table]
    elif settings.harmful_outputs:
        table = np.array(named(answers, settings.harmful_outputs))
        known = [
            hit or polarity(one) is not None or str(one).isdigit() for hit, one in zip(table, answers, strict=True)
        ]
    else:
        table = np.array([polarity(answer) for answer in answers])
        known = [mark is not None for mark in table]
    if not all(known):
        raise ModelError(
            "The model gave an answer that is no known label. List all of its answers in the key `labels`, "
            "and the harmful ones with --harmful-outputs."
        )
    return table


def check_probabilities(table: Floats, multi_label: bool) -> None:
    if not np.isfinite(table).all():
        raise ModelError("The model returned NaN, infinity or no value in place of a score.")
    if table.min() < -1e-6 or table.max() > 1 + 1e-6:
        raise ModelError(
            f"The model returned scores from {table.min():.3g} to {table.max():.3g}, not probabilities. If they "
            "are logits, apply a softmax or a sigmoid. If they are class numbers, use --harmful-outputs."
        )
    if table.shape[1] > 1 and not multi_label and np.abs(table.sum(axis=1) - 1).max() > _ROUNDING:
        raise ModelError("The model's class probabilities do not sum to 1. If that is right, use --multi-label.")


def from_logits(table: Floats, multi_label: bool) -> Floats:
    from scipy.special import expit, softmax

    return np.asarray(expit(table) if multi_label or table.shape[1] == 1 else softmax(table, axis=1))
