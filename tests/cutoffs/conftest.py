import json
from pathlib import Path

import numpy as np
import pytest

FROZEN = json.loads((Path(__file__).parent / "frozen" / "densities.json").read_text())


@pytest.fixture(params=list(FROZEN))
def from_r(request):
    """A sample, and what R 4.2 makes of it."""
    frozen = FROZEN[request.param]
    return {**frozen, "values": np.array(frozen["values"])}
