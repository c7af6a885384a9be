"""The command line. Its modules import NumPy and pandas only inside a command, so that --help is quick."""

from genesieve.cli.process import main

__all__ = ["main"]
