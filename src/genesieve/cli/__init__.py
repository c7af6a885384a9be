"""The command line. Its modules import NumPy and pandas only inside a command, so that --help is quick."""

from genesieve.cli.app import main

__all__ = ["main"]
