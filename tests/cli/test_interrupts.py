"""A signal stops a command, wherever it lands. Here it is sent from the very places that lose an exception."""

import signal
import subprocess
import sys

import pytest

PROGRAM = """
import signal, sys, time
import numpy as np
import genesieve.studies
from genesieve.cli import main

def send(*_):
    signal.raise_signal({sent})

class Unprintable:
    __repr__ = send  # NumPy calls this to word an error, which a comparison then clears

class Doomed:
    __del__ = send

def compared():
    return np.dtype(float) == Unprintable()

def replaced():
    try:
        send()
    except KeyboardInterrupt:
        raise ImportError from None

def executed():
    exec("send()")

def study(checkpoint, **_):
    checkpoint.touch()
    try:
        {loss}()
        for _ in range(1000):
            time.sleep(0.01)
        print("ran on")
    finally:
        for _ in range(10):
            time.sleep(0.01)
        print("cleaned up")

genesieve.studies.run = study
sys.argv[1:] = ["study", "pva", "-o", "out"]
sys.exit(main())
"""


@pytest.mark.parametrize(
    ("loss", "sent"),
    [
        ("compared", signal.SIGTERM),
        ("Doomed", signal.SIGINT),
        ("replaced", signal.SIGTERM),
        ("executed", signal.SIGINT),
    ],
)
def test_an_interrupt_that_a_library_loses_still_stops_the_command(tmp_path, loss, sent):
    (tmp_path / "program.py").write_text(PROGRAM.format(loss=loss, sent=int(sent)))
    finished = subprocess.run(
        [sys.executable, "-m", "program"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert finished.stdout == "cleaned up\n"
    assert finished.stderr == "Interrupted. The same command resumes from out.checkpoint.jsonl.\n"
    assert finished.returncode == 130
