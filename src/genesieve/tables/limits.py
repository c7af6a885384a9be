"""Limits on size, and the check that a job fits in memory."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from genesieve.errors import InputError

MOST_BYTES = 8 << 30  # of a file's text, unpacked
MOST_CELLS = 1_000_000_000
MOST_COLUMNS = 2_000_000  # in a text file
MOST_FACTORS = 5000  # columns of a sample sheet or of annotation
MOST_PACKING = 250  # real tables unpack to 2 to 50 times their size
ALWAYS_FITS = 64 << 20

_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def _memory() -> int:
    import psutil

    sizes = [psutil.virtual_memory().total]
    for path in _CGROUP_LIMITS:
        with suppress(OSError, ValueError):  # no such file, or "max"
            sizes.append(int(Path(path).read_text()))
    return min(sizes)


def require_memory(size: float, what: str) -> None:
    """Refuse a job that needs more bytes than the machine, or its container, has."""
    if size > ALWAYS_FITS and size > _memory():
        raise InputError(
            f"{what[:1].upper()}{what[1:]} needs about {size / 2**30:,.1f} GB of memory, and this machine has "
            f"{_memory() / 2**30:,.1f} GB. Make the job smaller, or run it on a larger machine."
        )


def check_cells(name: str, rows: int, columns: int, bytes_each: int = 8) -> None:
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"{name} spans {rows:,} rows x {columns:,} columns, past the limit of {MOST_CELLS:,} cells. "
            "Remove what is not needed, or pass the matrix as a .npy file."
        )
    require_memory(rows * columns * bytes_each, f"Reading {name} ({rows:,} x {columns:,})")


def check_factors(name: str, count: int) -> None:
    if count > MOST_FACTORS:
        raise InputError(
            f"{name} has {count:,} factors or columns of annotation, past the limit of {MOST_FACTORS:,}. If it "
            "holds the measurements, the tables are in the wrong order: give it first."
        )


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    if unpacked > MOST_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {MOST_BYTES >> 30} GB of text. Pass the matrix as a .npy file."
        )
    if unpacked > max(ALWAYS_FITS, MOST_PACKING * packed):
        raise InputError(
            f"{name} unpacks to more than {MOST_PACKING} times its size, which no real table does. "
            "If you trust the file, unpack it first."
        )
    require_memory(4 * unpacked, f"Reading {name}")
