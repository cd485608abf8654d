"""What a network is told about each node."""

from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from linkcast.errors import LinkcastError
from linkcast.features.attributes import attribute_matrix
from linkcast.graph import Nodes
from linkcast.memory import require_memory
from linkcast.models.base import Evidence, Scorer

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Inputs = Literal["auto", "attributes", "nodes", "both"]

# Fewer columns than this cannot tell the nodes apart, and alone they would do worse than no attributes.
_ENOUGH_COLUMNS = 100
_BYTES_PER_ENTRY = 55


class NodeInputs(NamedTuple):
    matrix: "csr_array"
    """A row per node."""
    attributes: bool
    """Whether it holds the nodes' attributes."""
    own: bool
    """Whether each node has a column to itself, and so a learned vector."""

    @property
    def columns(self) -> int:
        return self.matrix.shape[1]

    @property
    def evidence(self) -> Evidence:
        return Scorer.evidence | Evidence.ATTRIBUTES if self.attributes else Scorer.evidence

    def require_room(self, model: str, dimensions: int, network_bytes: float) -> None:
        """Refuse to train a network of that size on these inputs, unless both fit."""
        work = f"Training {model} with {dimensions} dimensions for each of {self.matrix.shape[0]:,} nodes"
        require_memory(network_bytes + _BYTES_PER_ENTRY * self.matrix.nnz, work, "Lower dimensions.")


def node_inputs(nodes: Nodes, choice: Inputs) -> NodeInputs:
    from scipy.sparse import eye_array, hstack

    # Strangers have no name, and no column: nothing was learned about them.
    own = eye_array(len(nodes), len(nodes) - nodes.names.null_count(), dtype=np.float32, format="csr")
    attributes = None if choice == "nodes" else attribute_matrix(nodes)
    if attributes is None:
        if choice in ("attributes", "both"):
            raise LinkcastError("The nodes have no attributes to learn from. Give --nodes or --features.")
        return NodeInputs(own, attributes=False, own=True)
    attributes = _balanced(attributes)
    if choice == "attributes" or (choice == "auto" and attributes.shape[1] >= _ENOUGH_COLUMNS):
        return NodeInputs(attributes, attributes=True, own=False)
    return NodeInputs(hstack([attributes, own], "csr"), attributes=True, own=True)


def _balanced(attributes: "csr_array") -> "csr_array":
    """Columns freed of their units and weighted by rarity, as in TF-IDF; then rows of length one."""
    matrix = attributes.astype(np.float64)
    matrix.eliminate_zeros()
    sizes, columns = np.diff(matrix.indptr), matrix.indices
    holders = np.bincount(columns)[columns]
    typical = np.sqrt(np.bincount(columns, matrix.data**2)[columns] / holders)
    matrix.data *= np.log1p(np.count_nonzero(sizes) / holders) / typical
    rows = np.repeat(np.arange(len(sizes)), sizes)
    matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2))[rows]
    return matrix.astype(np.float32)
