"""Progress on the terminal, with the time left. In a log, one line per finished step."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TextIO

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

_new_console = partial(Console, markup=False, highlight=False, emoji=False, soft_wrap=True)
_redirected: ContextVar[Console | None] = ContextVar("console", default=None)


def _console() -> Console:
    # A notebook asks for colours, but would keep each frame of a bar.
    return _redirected.get() or _new_console(stderr=True, force_jupyter=False, force_terminal=sys.stderr.isatty())


@contextmanager
def shown_on(terminal: TextIO, animate: bool) -> Iterator[None]:
    """For a caller that captures stderr. Several processes cannot animate one terminal."""
    outer = _redirected.get()
    _redirected.set(_new_console(file=terminal, force_terminal=None if animate else False))
    try:
        yield
    finally:
        _redirected.set(outer)


def say(line: str) -> None:
    _console().print(line)


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with each amount of work done."""
    started, console = time.monotonic(), _console()
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
        redirect_stderr=False,
        speed_estimate_period=300,
    )
    task = bar.add_task(title, total=total)
    logged = started

    def advance(amount: int) -> None:
        nonlocal logged
        bar.advance(task, amount)
        now, done = time.monotonic(), bar.tasks[0].completed
        if bar.disable and now - logged > 20 and 0 < done < total:
            logged = now
            console.print(f"{title}: {done / total:.0%}, about {(now - started) * (total / done - 1):.0f} s left")

    with bar:
        yield advance
    if (elapsed := time.monotonic() - started) > 0.5:
        console.print(f"{title}: {elapsed:.1f} s", style="dim")
