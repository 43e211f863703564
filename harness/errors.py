"""Faults that the user can mend. Each message says how, and is shown without a traceback."""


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
