"""NumPy's integer types as casts inside kernels, where their results are the plain ints that mypy is told of.

`signed` gives helpers one type of argument, so that each is compiled once. An unsigned index spares the
test for a negative one.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

_Cast = Callable[[Any], int]

signed = cast(_Cast, np.int64)
unsigned = cast(_Cast, np.uint64)
node_id = cast(_Cast, np.int32)
node_index = cast(_Cast, np.uint32)
