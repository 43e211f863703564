"""Users' texts reach a model, which may print or log them."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path


@contextmanager
def silence() -> Iterator[None]:
    """Whatever -s and pytest's logging options say, and also for native code and child processes."""
    with ExitStack() as stack:
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable(sys.maxsize)
        nowhere = stack.enter_context(Path(os.devnull).open("w", encoding="utf-8", errors="replace"))
        for descriptor, stream in ((1, sys.__stdout__), (2, sys.__stderr__)):
            assert stream
            stream.flush()
            stack.callback(os.close, saved := os.dup(descriptor))
            stack.callback(os.dup2, saved, descriptor)
            stack.callback(stream.flush)
            os.dup2(nowhere.fileno(), descriptor)
        with redirect_stdout(nowhere), redirect_stderr(nowhere):
            yield
