"""How a run starts and ends."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext

from genesieve.cli.interrupts import stopped_by_signals
from genesieve.cli.messages import say
from genesieve.errors import GenesieveError

_FAULT = 1
_BAD_INPUT = 2
_INTERRUPTED = 130
_NO_READER = 141


def _collect_less_garbage() -> None:
    # Imports make many objects and little garbage: searching them for cycles would take a tenth of a short run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, by default the process's own, and return its exit status."""
    owns_process = arguments is None
    if owns_process:
        _collect_less_garbage()
    try:
        with stopped_by_signals() if owns_process else nullcontext():
            from genesieve.cli.app import execute  # here, so that Ctrl-C is clean from the start

            execute(sys.argv[1:] if arguments is None else arguments)
            sys.stdout.flush()
    except GenesieveError as error:
        say(f"Error: {error}")
    except MemoryError:
        say("Error: The machine ran out of memory. Make the job smaller, lower --n-jobs, or use a larger machine.")
    except KeyboardInterrupt as interrupt:
        say(" ".join(["Interrupted.", *getattr(interrupt, "__notes__", ())]))
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would complain
        return _NO_READER
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        say(
            f"Error: genesieve failed in a way that it should not ({type(error).__name__}: {error}). Please report "
            "this, with what the same command prints under PYTHONDEVMODE=1."
        )
        return _FAULT
    else:
        return 0
    return _BAD_INPUT
