"""Process-wide settings, changed only while limegate works. The process may be a user's notebook or service."""

import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import wraps


def shared_scope(change: Callable[[], Iterator[None]]) -> Callable[[], AbstractContextManager[None]]:
    """Like `contextmanager`, but the first to enter makes the change, and the last to leave undoes it.

    Otherwise one of two threads that overlap would take the other's change for the user's setting, and put it back.
    """
    lock, undo, users = threading.Lock(), ExitStack(), 0

    @contextmanager
    @wraps(change)
    def scope() -> Iterator[None]:
        nonlocal users
        with lock:
            if not users:
                undo.enter_context(contextmanager(change)())
            users += 1
        try:
            yield
        finally:
            with lock:
                users -= 1
                if not users:
                    undo.close()

    return scope


@shared_scope
def quiet_log() -> Iterator[None]:
    """transformers logs only its errors. Its advice is for whoever wrote the call, which the user did not."""
    logger = logging.getLogger("transformers")
    level = logger.level
    logger.setLevel(logging.ERROR)
    yield
    logger.setLevel(level)


@shared_scope
def quiet_downloads() -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"):  # in a notebook, tqdm asks for widgets
        from huggingface_hub.utils.tqdm import are_progress_bars_disabled, disable_progress_bars, enable_progress_bars

    with ExitStack() as undo:
        if not are_progress_bars_disabled():
            disable_progress_bars()
            undo.callback(enable_progress_bars)
        yield


@shared_scope
def quiet_loading() -> Iterator[None]:
    """Without the bars and reports of transformers, for loading or saving a network or a tokenizer."""
    from huggingface_hub.utils.tqdm import disable_progress_bars
    from transformers.utils.logging import disable_progress_bar, enable_progress_bar, is_progress_bar_enabled

    with quiet_log(), quiet_downloads(), ExitStack() as undo:
        if is_progress_bar_enabled():
            disable_progress_bar()
            undo.callback(disable_progress_bars)  # the next line also turns on the hub's, which are not its to restore
            undo.callback(enable_progress_bar)
        yield
