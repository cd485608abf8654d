"""PyTorch Geometric's graphs."""

from dataclasses import replace
from typing import Any

from linkcast.arrays import Array
from linkcast.errors import LinkcastError
from linkcast.io.graphs.matrices import links_of_entries
from linkcast.io.links import Links
from linkcast.io.node_features import feature_matrix
from linkcast.io.options import Options
from linkcast.io.tabular.frames import array_of_tensor


def links_of_geometric(data: Any, options: Options) -> Links:
    """`Data`, `TemporalData`, or `HeteroData` with one kind of link; `x` gives the features."""
    label, edges, sides = "the PyTorch Geometric graph", data, [data]
    if hasattr(data, "edge_types"):
        kinds = [kind for kind in data.edge_types if not kind[1].startswith("rev_")]
        if len(kinds) != 1:
            raise LinkcastError(
                f"{label} has {len(kinds)} kinds of link. Choose one with edge_type_subgraph."
            )
        edges, sides = data[kinds[0]], [data[side] for side in dict.fromkeys(kinds[0][::2])]
    if getattr(edges, "edge_index", None) is None:
        raise LinkcastError(f"{label} has no edge_index. Give it one.")
    source, target = array_of_tensor(edges.edge_index)
    shape = (sides[0].num_nodes or 0, sides[-1].num_nodes or 0)
    for end, size in zip((source, target), shape, strict=True):
        if len(end) and not 0 <= end.min() <= end.max() < size:
            raise LinkcastError(
                f"{label} has {size:,} nodes, but its edge_index names others. Set num_nodes."
            )
    values: dict[str, Array] = {}
    for role, keys in ("weight", ("edge_weight", "weight")), ("time", ("edge_time", "time", "t")):
        for key in (getattr(options, role), *keys):
            if (
                isinstance(key, str)
                and key in edges
                and tuple(edges[key].shape) in ((len(source),), (len(source), 1))
            ):
                values.setdefault(role, array_of_tensor(edges[key]).ravel())
    chosen: dict[str, Any] = {
        role: False if getattr(options, role) is False else None for role in ("time", "weight")
    }
    options = replace(options, bipartite=len(sides) == 2 or options.bipartite, **chosen)
    links = links_of_entries(label, (source, target), values, shape, options)
    blocks = [getattr(side, "x", None) for side in sides]
    if all(x is None for x in blocks) or (links.bipartite and len(sides) == 1):
        return links
    from scipy.sparse import block_diag, csr_array

    parts = [
        csr_array((side.num_nodes, 0)) if x is None else feature_matrix(x, "x")
        for side, x in zip(sides, blocks, strict=True)
    ]
    return replace(links, features=csr_array(block_diag(parts, "csr")))
