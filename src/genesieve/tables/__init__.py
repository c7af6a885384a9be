"""Files and frames in, aligned and labelled matrices out."""

from genesieve.tables.joining import join, natural_key, read, require_memory
from genesieve.tables.matrix import Joined, Matrix
from genesieve.tables.source import Data, File, SampleMap

__all__ = ["Data", "File", "Joined", "Matrix", "SampleMap", "join", "natural_key", "read", "require_memory"]
