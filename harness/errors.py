"""Faults that the user can mend. Each message says how, and is shown without a traceback."""

import traceback
from pathlib import Path


class LimegateError(Exception):
    """A fault in the set-up, the data or the model, not in limegate."""


class SettingsError(LimegateError):
    """An option or a key of [tool.limegate] is wrong."""


class DataError(LimegateError):
    """The dataset cannot be had, or cannot be read without guessing."""


class ModelError(LimegateError):
    """The model cannot be loaded, or failed on some texts."""


class RefusedError(ModelError):
    """A server turned some texts down, and said so."""


class ModelUnavailableError(ModelError):
    """The model would fail on any text, so asking again for each example is pointless."""


def type_and_place(error: BaseException) -> str:
    """Of an exception in a user's code. Its message is left out, as that may quote a text."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
