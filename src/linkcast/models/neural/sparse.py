"""Sparse matrices that gradients pass through, at a cost of their entries and not of their shape.

On the CPU the products are kernels; on any other device they are torch's own.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function

from linkcast.arrays import Array, Csr, Ids, as_ids, slices
from linkcast.kernels.dense import dots
from linkcast.kernels.simd import LANES
from linkcast.kernels.sparse import product, widened

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CELLS_AT_ONCE = 1 << 24


def on_host(tensor: Tensor) -> bool:
    """Whether kernels can read it."""
    return tensor.is_cpu


@dataclass(frozen=True, eq=False)
class Pattern:
    """Where the entries of a matrix are. They may come in any order, and repeat."""

    rows: Ids
    columns: Ids
    shape: tuple[int, int]

    @cached_property
    def transposed(self) -> "Pattern":
        return Pattern(self.columns, self.rows, self.shape[::-1])

    def places(self, device: torch.device) -> Tensor:
        """The rows above the columns, on `device`."""
        if device not in self._places:
            self._places[device] = torch.from_numpy(np.stack([self.rows, self.columns])).to(device).long()
        return self._places[device]

    @cached_property
    def _places(self) -> dict[torch.device, Tensor]:
        return {}

    def times(self, values: Tensor, dense: Tensor) -> Tensor:
        """The matrix with these values in these places, times `dense`."""
        assert len(dense) == self.shape[1]
        return _Product.apply(self, values, dense)  # type: ignore[no-untyped-call]

    def dots(self, left: Tensor, right: Tensor) -> Tensor:
        """The entries of `left @ right.T` at these places."""
        assert (len(left), len(right)) == self.shape
        return _Dots.apply(self, left, right)  # type: ignore[no-untyped-call]


@dataclass(frozen=True, eq=False)
class Sparse:
    pattern: Pattern
    values: Tensor

    @classmethod
    def of(cls, rows: Array, columns: Array, values: Array, shape: tuple[int, int]) -> "Sparse":
        singles = np.require(values, np.float32, ["C", "W"])
        return cls(Pattern(as_ids(rows), as_ids(columns), shape), torch.from_numpy(singles))

    @classmethod
    def of_lists(cls, lists: Csr, width: int, values: Array | None = None) -> "Sparse":
        """A row per list, with `values` (by default ones) in the columns that it names."""
        values = np.ones(len(lists.indices), np.float32) if values is None else values
        return cls.of(lists.entry_rows, lists.indices, values, (len(lists.indptr) - 1, width))

    @classmethod
    def of_matrix(cls, matrix: "csr_array") -> "Sparse":
        return cls.of_lists(Csr(matrix.indptr, matrix.indices), matrix.shape[1], matrix.data)

    @classmethod
    def picking(cls, rows: Array, height: int) -> "Sparse":
        """The matrix whose product with another is these rows of it."""
        return cls.of(np.arange(len(rows)), rows, np.ones(len(rows), np.float32), (len(rows), height))

    def to(self, device: torch.device | str) -> "Sparse":
        """Move the values once, for a matrix that is used again and again."""
        return Sparse(self.pattern, self.values.to(device))

    def __matmul__(self, dense: Tensor) -> Tensor:
        return self.pattern.times(self.values.to(dense.device), dense)


def _times(pattern: Pattern, values: Tensor, dense: Tensor) -> Tensor:
    if on_host(dense):
        arrays = values.detach().numpy(), dense.detach().numpy()
        return torch.from_numpy(product(pattern.rows, pattern.columns, *arrays, pattern.shape[0]))
    # torch's deterministic mode covers `index_add_`, but not the product of a sparse matrix.
    rows, columns = pattern.places(dense.device)
    sums = dense.new_zeros(pattern.shape[0], dense.shape[1])
    for part in slices(len(rows), max(_CELLS_AT_ONCE // dense.shape[1], 1)):
        sums.index_add_(0, rows[part], dense[columns[part]] * values[part, None])
    return sums


def _dots(pattern: Pattern, left: Tensor, right: Tensor) -> Tensor:
    if on_host(left):
        first, second = (widened(it.detach().numpy(), LANES) for it in (left, right))
        return torch.from_numpy(dots(first, second, pattern.rows, pattern.columns))
    rows, columns = pattern.places(left.device)
    return (left[rows] * right[columns]).sum(1)


class _Product(Function):
    @staticmethod
    def forward(context: Any, pattern: Pattern, values: Tensor, dense: Tensor) -> Tensor:
        context.pattern = pattern
        context.save_for_backward(values, dense)
        return _times(pattern, values, dense)

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor | None, ...]:
        pattern, (values, dense) = context.pattern, context.saved_tensors
        _, for_values, for_dense = context.needs_input_grad
        return (
            None,
            _dots(pattern, slope, dense) if for_values else None,
            _times(pattern.transposed, values, slope) if for_dense else None,
        )


class _Dots(Function):
    @staticmethod
    def forward(context: Any, pattern: Pattern, left: Tensor, right: Tensor) -> Tensor:
        context.pattern = pattern
        context.save_for_backward(left, right)
        return _dots(pattern, left, right)

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor | None, ...]:
        pattern, (left, right) = context.pattern, context.saved_tensors
        return None, _times(pattern, slope, right), _times(pattern.transposed, slope, left)
