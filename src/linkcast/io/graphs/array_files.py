"""NumPy's and SciPy's files become arrays."""

import io
from typing import Any

import numpy as np

from linkcast.errors import LinkcastError
from linkcast.io import limits
from linkcast.io.files import File, parsing


def holds_array(file: File) -> bool:
    return file.data.startswith(b"\x93NUMPY") or any(name.endswith(".npy") for name in file.members)


def load_matrix(file: File) -> Any:
    """The array in a .npy file, or the sparse matrix or only array in a .npz file."""
    from scipy import sparse

    with parsing(file.label, "a NumPy or SciPy array"):
        if "format.npy" in file.members:
            with np.load(io.BytesIO(file.data)) as arrays:
                limits.check_nodes(file.label, int(arrays["shape"].max()), len(arrays["data"]))
            matrix = sparse.load_npz(io.BytesIO(file.data))
            if hasattr(matrix, "check_format"):  # SciPy's own loops trust the indices
                matrix.check_format(full_check=True)
            return matrix
        if holds_array(file) and len(file.members) <= 1:
            array = np.load(io.BytesIO(file.data))
            array = array[file.members[0]] if file.members else array
            limits.check_nodes(file.label, max(array.shape, default=0), array.size)
            return array
    raise LinkcastError(
        f"{file.label} is not one matrix. Save it with numpy.save or scipy.sparse.save_npz; "
        "a table of attributes goes to --nodes."
    )
