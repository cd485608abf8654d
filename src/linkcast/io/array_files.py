"""NumPy and SciPy files and tensors become arrays, and arrays become node features."""

import io
from typing import TYPE_CHECKING, Any

import numpy as np

from linkcast.errors import LinkcastError
from linkcast.io import limits
from linkcast.io.files import File, parsing
from linkcast.io.frames import is_a

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def array_of_tensor(tensor: Any) -> Any:
    from scipy.sparse import coo_array

    tensor = tensor.detach().cpu()
    tensor = tensor.float() if tensor.is_floating_point() and tensor.element_size() < 4 else tensor
    if str(tensor.layout) == "torch.strided":
        return tensor.numpy()
    tensor = tensor.to_sparse_coo().coalesce()
    return coo_array((tensor.values().numpy(), tuple(tensor.indices().numpy())), tuple(tensor.shape))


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


def feature_matrix(data: Any, label: str) -> "csr_array":
    from scipy import sparse

    if is_a(data, "torch", "Tensor"):
        data = array_of_tensor(data)
    try:
        with np.errstate(over="ignore"):
            data = data if sparse.issparse(data) else np.asarray(data, np.float32)
            matrix = sparse.csr_array(
                data.reshape(-1, 1) if data.ndim == 1 else data, dtype=np.float32, copy=True
            )
    except (TypeError, ValueError) as error:
        raise LinkcastError(f"{label} must be a matrix of numbers with a row per node ({error}).") from None
    if len(wrong := np.flatnonzero(~np.isfinite(matrix.data))):
        row = int(np.searchsorted(matrix.indptr, wrong[0], "right")) - 1
        raise LinkcastError(
            f"{label} has {matrix.data[wrong[0]]} in row {row}, column {matrix.indices[wrong[0]]} (from 0). "
            "Fill it in, or give the attributes as a --nodes table, which may have gaps."
        )
    if not matrix.shape[1]:
        raise LinkcastError(f"{label} has no columns. Leave it out.")
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix
