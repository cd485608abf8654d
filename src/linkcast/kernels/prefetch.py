"""Asking for memory ahead of its use. On a large graph, waiting for it is most of a walk."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from linkcast.arrays import Array, Ids, Offsets
from linkcast.kernels.integers import node_index, unsigned
from linkcast.kernels.jit import helper

_NODES_IN_CACHE = 200_000
_IDS_PER_LINE = 16


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring an item of a contiguous array into the cache. An index out of range does no harm."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        for_reading, keep_close, is_data = map(ir.IntType(32), (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[is_data.type] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, for_reading, keep_close, is_data])

    return types.void(array, types.intp), build


@helper
def fetch_lists(indptr: Offsets, indices: Ids, nodes: Ids, at: int) -> None:
    """The lists of the nodes that come soon after `nodes[at]`."""
    last = len(nodes) - 1
    prefetch(indptr, nodes[min(at + 8, last)])
    start = indptr[nodes[min(at + 4, last)]]
    prefetch(indices, start)
    prefetch(indices, start + _IDS_PER_LINE)


@helper
def fetch_ends(indptr: Offsets, indices: Ids, nodes: Ids, at: int, per_node: Array) -> None:
    """As `fetch_lists`, and the places in `per_node` that the start of the next node's list leads to."""
    fetch_lists(indptr, indices, nodes, at)
    if len(indptr) > _NODES_IN_CACHE:
        node = nodes[min(at + 1, len(nodes) - 1)]
        for entry in range(unsigned(indptr[node]), unsigned(min(indptr[node + 1], indptr[node] + 256))):
            prefetch(per_node, node_index(indices[entry]))
