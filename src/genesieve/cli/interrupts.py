"""Ctrl-C and SIGTERM always stop a command.

Python raises KeyboardInterrupt in whatever code is running, and that code may lose it. A finaliser drops it. NumPy
clears it, or raises TypeError in its place, when it comes from Python code that NumPy called to compare two dtypes. So
the request to stop is remembered, and repeated until the command has ended.
"""

import _thread
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_REPEAT_SECONDS = 0.01


class _Interrupt(KeyboardInterrupt):
    """If the plain class passes through `exec`, as in making a dataclass, Python later ends by killing itself."""


class _Stop:
    def __init__(self) -> None:
        self.requested = False
        self.ended = False

    def on_signal(self, number: int, _: FrameType | None) -> None:
        if self.ended:
            return
        if not self.requested:
            self.requested = True
            _thread.start_new_thread(self._repeat, ())  # `threading` takes locks, which the interrupted code may hold
        is_cleaning_up = sys.exception() is not None
        if number == signal.SIGINT or not is_cleaning_up:  # only another Ctrl-C cuts a clean-up short
            raise _Interrupt

    def _repeat(self) -> None:
        while not self.ended:
            time.sleep(_REPEAT_SECONDS)
            _thread.interrupt_main(signal.SIGTERM)

    def on_unraisable(self, lost: "sys.UnraisableHookArgs") -> None:
        if not self.requested:
            sys.__unraisablehook__(lost)


@contextmanager
def stopped_by_signals() -> Iterator[None]:
    """After Ctrl-C or SIGTERM, the block ends soon, and any error that ends it becomes KeyboardInterrupt.

    For a process's last work: signals that come after the block are ignored.
    """
    stop = _Stop()
    sys.unraisablehook = stop.on_unraisable
    signal.signal(signal.SIGTERM, stop.on_signal)
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # a background job is not meant to hear Ctrl-C
        signal.signal(signal.SIGINT, stop.on_signal)
    try:
        yield
    except Exception as error:
        if not stop.requested:
            raise
        interrupt = _Interrupt()
        interrupt.__notes__ = getattr(error, "__notes__", [])
        raise interrupt from error
    finally:
        stop.ended = True
