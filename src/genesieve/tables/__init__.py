"""Files and frames in, aligned and labelled matrices out."""

from genesieve.tables.describing import describe
from genesieve.tables.joining import join
from genesieve.tables.limits import require_memory
from genesieve.tables.matrix import Joined, Matrix
from genesieve.tables.names import natural_key
from genesieve.tables.reading import read
from genesieve.tables.source import Data, File, SampleMap

__all__ = ["Data", "File", "Joined", "Matrix", "SampleMap", "describe", "join", "natural_key", "read", "require_memory"]
