"""The commands, and how a run ends."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from genesieve import __version__
from genesieve.cli import designs, responses, simulations, studies, tour
from genesieve.cli.messages import say
from genesieve.errors import GenesieveError, listing

_FAULT, _BAD_INPUT, _INTERRUPTED, _NO_READER = 1, 2, 130, 141

_HELP = """Which of tens of thousands of genes matter, from a few dozen samples, at a stated error rate.

For example:

    genesieve demo -o demo
    genesieve inspect expression.csv drugs.csv
    genesieve pva expression.csv drugs.csv -o results
    genesieve asca expression.csv design.csv --model "time * group" -o results

For a command's options and examples: genesieve COMMAND --help
"""


def build() -> App:
    app = App(
        name="genesieve",
        help=_HELP,
        help_format="rich",
        version=__version__,
        default_parameter=Parameter(negative=(), json_list=False, json_dict=False, consume_multiple=1),
        result_action="return_value",
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
    )
    simulate = App(name="simulate", help=simulations.HELP)
    simulate.command(simulations.factorial)
    simulate.command(simulations.multiresponse)
    for command in (tour.demo, tour.inspect, responses.screen, responses.pva, responses.validate_screen):
        app.command(command)
    app.command(designs.asca)
    app.command(simulate)
    app.command(studies.study)
    return app


def _set_up_process() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a cancelled job cleans up as Ctrl-C does
    # Imports make many objects and little garbage: searching them for cycles would take a tenth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, by default the process's own, and return its exit status."""
    if arguments is None:
        _set_up_process()
    try:
        build()(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except CycloptsError as error:
        say(f"Error: {_usage_fault(error)} See {' '.join(['genesieve', *(error.command_chain or ())])} --help.")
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


def _usage_fault(error: CycloptsError) -> str:
    if isinstance(error, UnusedCliTokensError):
        return f"Did not expect {listing(error.unused_tokens or ())}. Put quotes around a formula or name with spaces."
    return str(error)
